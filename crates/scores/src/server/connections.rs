//! What `axum::serve` does, but that would keep a silent client's connection for ever.

use std::time::Duration;

use axum::extract::ConnectInfo;
use axum::serve::Listener;
use axum::{Extension, Router};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;

pub async fn serve(mut listener: TcpListener, router: Router, patience: Duration) -> ! {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(patience);
    loop {
        // This `accept` waits out errors, such as too many open files.
        let (stream, peer) = Listener::accept(&mut listener).await;
        let service = TowerToHyperService::new(router.clone().layer(Extension(ConnectInfo(peer))));
        tokio::spawn(http.serve_connection(TokioIo::new(stream), service));
    }
}
