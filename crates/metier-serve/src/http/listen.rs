//! Accepts connections, and drains them on a signal.

use std::time::Duration;

use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

/// A connection that sends no whole request head for so long is closed. `axum::serve` would keep it for ever.
const IDLE: Duration = Duration::from_secs(120);
const LINGER: Duration = Duration::from_secs(5);

/// Serves until `draining`, and returns when the requests that had begun are answered.
pub(crate) async fn accept(mut listener: TcpListener, router: axum::Router, draining: CancellationToken) {
    let connections = TaskTracker::new();
    while let Some((stream, _)) = draining.run_until_cancelled(axum::serve::Listener::accept(&mut listener)).await {
        connections.spawn(converse(stream, router.clone(), draining.clone()));
    }
    drop(listener);
    connections.close();
    connections.wait().await;
}

async fn converse(mut stream: TcpStream, router: axum::Router, draining: CancellationToken) {
    // A streamed token must not wait for the next.
    let _ = stream.set_nodelay(true);
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(IDLE);
    let mut connection =
        Box::pin(builder.serve_connection(TokioIo::new(&mut stream), TowerToHyperService::new(router)));
    if draining.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
        return;
    }
    drop(connection);
    // Closing on a client that is still sending would reset the connection before it reads why it was refused.
    let _ = tokio::time::timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await;
}
