//! The program `pinball-scores`.

mod connections;
mod database;
mod rate;
mod refusal;
mod routes;

use std::io::Write;
use std::net::SocketAddr;
use std::num::{NonZeroU16, NonZeroU32};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::handler::HandlerWithoutStateExt;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::from_fn_with_state;
use axum::routing::{get, post};
use tokio::net::TcpListener;
use tower_http::services::ServeDir;
use tower_http::set_header::SetResponseHeaderLayer;

use self::database::Database;
use self::rate::Rate;
use self::refusal::Refusal;
use self::routes::{LARGEST_BODY, Scores};
use crate::messages::PATH;

const HEADERS: [(header::HeaderName, &str); 3] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' data:",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    // An old page must not play on with rules that the server no longer has.
    (header::CACHE_CONTROL, "no-cache"),
];

/// Serves the pinball game's page, and a high-score table that replays each game
#[derive(clap::Parser)]
#[command(
    name = "pinball-scores",
    version,
    args_override_self = true,
    after_help = "Example:\n  pinball-scores --page target/web --database scores.sqlite"
)]
pub struct Options {
    /// Where to listen; port 0 takes any free one
    #[arg(long, value_name = "ADDRESS:PORT", default_value = "127.0.0.1:8016")]
    listen: SocketAddr,

    /// The scores; it is made if it is missing
    #[arg(long, value_name = "FILE", default_value = "scores.sqlite")]
    database: PathBuf,

    /// The folder of the browser build; without it only the API is served
    #[arg(long, value_name = "DIR")]
    page: Option<PathBuf>,

    /// For each address, of any kind
    #[arg(long, value_name = "N", default_value = "300")]
    requests_per_minute: NonZeroU32,

    /// For each address, whether they are accepted or not
    #[arg(long, value_name = "N", default_value = "12")]
    submissions_per_minute: NonZeroU32,

    /// How long to wait for a request's headers, for its body, and on an idle connection
    #[arg(long, value_name = "SECONDS", default_value = "30")]
    timeout: NonZeroU16,
}

impl Options {
    fn patience(&self) -> Duration {
        Duration::from_secs(self.timeout.get().into())
    }
}

/// Ends only with an error. Any kill is safe, so there is no other way to stop it.
pub async fn serve(options: Options) -> Result<()> {
    if let Some(page) = &options.page {
        ensure!(page.join("index.html").is_file(), "{} has no index.html", page.display());
    }
    let listener = TcpListener::bind(options.listen).await;
    let listener = listener.with_context(|| format!("cannot listen on {}", options.listen))?;
    let router = router(&options, Database::open(&options.database)?);
    writeln!(std::io::stdout(), "http://{}/", listener.local_addr()?)?;
    connections::serve(listener, router, options.patience()).await
}

fn router(options: &Options, database: Database) -> Router {
    let requests = Rate::per_minute(options.requests_per_minute, "requests");
    let submissions = Rate::per_minute(options.submissions_per_minute, "submissions");
    tokio::spawn(keep_tidy([requests.clone(), submissions.clone()]));

    let submit = post(routes::submit)
        .route_layer(DefaultBodyLimit::max(LARGEST_BODY))
        .route_layer(from_fn_with_state(submissions, rate::limit));
    let api = Router::new()
        .route(&format!("/{PATH}"), get(routes::list).merge(submit))
        .method_not_allowed_fallback(async || {
            Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "use GET or POST")
        })
        .with_state(Scores::new(database, options.patience()));
    let missing = async || Refusal::new(StatusCode::NOT_FOUND, "there is no such page");
    let router = match &options.page {
        Some(page) => api.fallback_service(ServeDir::new(page).fallback(missing.into_service())),
        None => api.fallback(missing),
    };
    let router = router.layer(from_fn_with_state(requests, rate::limit));
    HEADERS.into_iter().fold(router, |router, (name, value)| {
        router.layer(SetResponseHeaderLayer::overriding(name, HeaderValue::from_static(value)))
    })
}

async fn keep_tidy(rates: [Arc<Rate>; 2]) {
    loop {
        tokio::time::sleep(Duration::from_secs(60)).await;
        rates.iter().for_each(|rate| rate.forget_idle_addresses());
    }
}
