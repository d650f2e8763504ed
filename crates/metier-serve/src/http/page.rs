//! The web page: one document, compiled in, which holds no data and calls the API like any client.

use std::sync::Arc;

use axum::extract::{RawQuery, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Html, IntoResponse};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use sha2::{Digest, Sha256};

use super::Gate;

const STYLE: &str = include_str!("../../page/page.css");
const SCRIPT: &str = concat!(include_str!("../../page/dom.js"), include_str!("../../page/page.js"));

/// Without a token the status is 401 and the page is the same: it then asks for one.
pub(super) async fn page(
    State(gate): State<Arc<Gate>>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
) -> impl IntoResponse {
    let in_link = query.as_deref().and_then(|query| gate.access.caller_of(query.strip_prefix("token=")?));
    let is_known = in_link.is_some() || gate.access.authenticate(&headers).is_ok();
    let [style, script] = [STYLE, SCRIPT].map(|source| BASE64_STANDARD.encode(Sha256::digest(source)));
    let policy = format!(
        "default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'; connect-src 'self'; \
         img-src data:; frame-ancestors 'none'; form-action 'none'; base-uri 'none'"
    );
    (
        if is_known { StatusCode::OK } else { StatusCode::UNAUTHORIZED },
        [(header::CONTENT_SECURITY_POLICY, policy)],
        [(header::CACHE_CONTROL, "no-store"), (header::WWW_AUTHENTICATE, "Bearer")],
        Html(include_str!("../../page/page.html").replace("/*STYLE*/", STYLE).replace("/*SCRIPT*/", SCRIPT)),
    )
}
