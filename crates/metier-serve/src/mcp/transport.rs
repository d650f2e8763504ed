//! MCP on standard input, and over HTTP without sessions.

use std::io;
use std::sync::Arc;

use axum::middleware::from_fn_with_state;
use axum::routing::{MethodRouter, get, post_service};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use super::Handler;
use super::old_clients::{Calls, cancellable, changes};
use crate::app::App;
use crate::http::MAX_JSON_BYTES;

pub(crate) async fn serve_stdio(app: Arc<App>) -> io::Result<()> {
    let handler = Handler { app: app.clone(), is_local: true };
    let serving = async {
        match handler.serve(rmcp::transport::stdio()).await {
            Ok(service) => service.waiting().await.map(drop).map_err(io::Error::other),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(error)),
        }
    };
    app.draining.run_until_cancelled(serving).await.unwrap_or(Ok(()))
}

pub(crate) fn routes(app: &Arc<App>) -> MethodRouter<Arc<App>> {
    // `Host` and `Origin` were checked on the way here.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(MAX_JSON_BYTES);
    let handler = Handler { app: app.clone(), is_local: false };
    let service =
        StreamableHttpService::new(move || Ok(handler.clone()), Arc::new(NeverSessionManager::default()), config);
    get(changes).merge(post_service(service).route_layer(from_fn_with_state(Calls::default(), cancellable)))
}
