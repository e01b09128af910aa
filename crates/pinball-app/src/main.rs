//! The program `pinball`.

#[cfg(not(target_arch = "wasm32"))]
use pinball_app::desktop::main;
#[cfg(target_arch = "wasm32")]
use pinball_app::web::main;
