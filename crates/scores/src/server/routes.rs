//! The two requests of the API.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::rejection::QueryRejection;
use axum::extract::{FromRequest, Query, Request, State};
use axum::http::StatusCode;
use serde::Deserialize;
use tokio::sync::Semaphore;

use super::database::Database;
use super::refusal::Refusal;
use crate::messages::{Accepted, Submission, Table, VERSION};
use crate::verify::Claim;

pub const LARGEST_BODY: usize = 512 << 10;
/// Each has a thread, so the system shares the cores and a short replay overtakes a long one.
const MOST_REPLAYS: usize = 64;
const USUAL_ROWS: u32 = 10;
const MOST_ROWS: u32 = 100;

pub struct Scores {
    database: Database,
    replays: Arc<Semaphore>,
    patience: Duration,
}

impl Scores {
    pub fn new(database: Database, patience: Duration) -> Arc<Self> {
        Arc::new(Self { database, replays: Arc::new(Semaphore::new(MOST_REPLAYS)), patience })
    }

    fn count(&self, submission: Submission) -> Result<u32, Refusal> {
        let counted = || Refusal::new(StatusCode::CONFLICT, "this game has already been counted");
        let claim = Claim::new(submission).map_err(Refusal::untrue)?;
        if self.database.has_game(claim.submission())? {
            return Err(counted());
        }
        let verified = claim.replay().map_err(Refusal::untrue)?;
        self.database.insert(&verified)?.ok_or_else(counted)
    }
}

#[derive(Deserialize)]
pub struct Rows {
    limit: Option<u32>,
}

pub async fn list(
    State(scores): State<Arc<Scores>>,
    rows: Result<Query<Rows>, QueryRejection>,
) -> Result<Json<Table>, Refusal> {
    let count = rows?.limit.unwrap_or(USUAL_ROWS);
    if !(1..=MOST_ROWS).contains(&count) {
        let cause = format!("`limit` must be from 1 to {MOST_ROWS}");
        return Err(Refusal::new(StatusCode::BAD_REQUEST, cause));
    }
    on_own_thread(move || {
        let best = |with_crazy| scores.database.best(count, with_crazy);
        Ok(Json(Table { version: VERSION, scores: best(true)?, without_crazy: best(false)? }))
    })
    .await
}

pub async fn submit(
    State(scores): State<Arc<Scores>>,
    request: Request,
) -> Result<(StatusCode, Json<Accepted>), Refusal> {
    let body = tokio::time::timeout(scores.patience, Json::from_request(request, &())).await;
    let Json(submission) = body.map_err(|_| {
        let cause = format!("the body did not arrive within {:?}", scores.patience);
        Refusal::new(StatusCode::REQUEST_TIMEOUT, cause)
    })??;
    let permit = scores.replays.clone().try_acquire_owned().map_err(|_| {
        Refusal::too_many(format!("{MOST_REPLAYS} games are being replayed"), Duration::ZERO)
    })?;
    let rank = on_own_thread(move || {
        // The replay goes on if its client hangs up, so it must keep its place.
        let _permit = permit;
        scores.count(submission)
    });
    Ok((StatusCode::CREATED, Json(Accepted { version: VERSION, rank: rank.await? })))
}

async fn on_own_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    tokio::task::spawn_blocking(work).await.map_err(anyhow::Error::from)?
}
