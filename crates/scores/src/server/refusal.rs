//! Every answer that is not a success: a status, and its cause as JSON.

use std::io::Write;
use std::time::Duration;

use axum::Json;
use axum::extract::rejection::{JsonRejection, QueryRejection};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

use super::routes::LARGEST_BODY;
use crate::messages::{Refused, VERSION};

pub struct Refusal {
    status: StatusCode,
    cause: String,
    retry_after: Option<Duration>,
}

impl Refusal {
    pub fn new(status: StatusCode, cause: impl Into<String>) -> Self {
        Self { status, cause: cause.into(), retry_after: None }
    }

    pub fn too_many(cause: String, retry_after: Duration) -> Self {
        Self { retry_after: Some(retry_after), ..Self::new(StatusCode::TOO_MANY_REQUESTS, cause) }
    }

    pub fn untrue(cause: String) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, cause)
    }
}

impl From<JsonRejection> for Refusal {
    fn from(rejection: JsonRejection) -> Self {
        match rejection.status() {
            status @ StatusCode::PAYLOAD_TOO_LARGE => {
                Self::new(status, format!("the body passes the limit of {LARGEST_BODY} bytes"))
            }
            status => Self::new(status, rejection.body_text()),
        }
    }
}

impl From<QueryRejection> for Refusal {
    fn from(rejection: QueryRejection) -> Self {
        Self::new(rejection.status(), rejection.body_text())
    }
}

impl From<anyhow::Error> for Refusal {
    fn from(error: anyhow::Error) -> Self {
        // The server goes on without its terminal.
        let _ = writeln!(std::io::stderr(), "error: {error:#}");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "the server failed; try again later")
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let wait = self.retry_after.map(|it| [(header::RETRY_AFTER, it.as_secs() + 1)]);
        (self.status, wait, Json(Refused { version: VERSION, error: self.cause })).into_response()
    }
}
