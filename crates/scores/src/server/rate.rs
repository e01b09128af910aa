//! How often one address may ask.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::num::NonZeroU32;
use std::sync::Arc;

use axum::extract::{ConnectInfo, Request, State};
use axum::middleware::Next;
use axum::response::Response;
use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};

use super::refusal::Refusal;

pub struct Rate {
    limiter: DefaultKeyedRateLimiter<IpAddr>,
    cause: String,
}

impl Rate {
    /// A whole minute's share may come at once.
    pub fn per_minute(count: NonZeroU32, what: &str) -> Arc<Self> {
        Arc::new(Self {
            limiter: RateLimiter::keyed(Quota::per_minute(count)),
            cause: format!("an address may make {count} {what} a minute"),
        })
    }

    pub fn forget_idle_addresses(&self) {
        self.limiter.retain_recent();
    }
}

pub async fn limit(
    State(rate): State<Arc<Rate>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let client = match peer.ip().to_canonical() {
        // One connection to the internet has a whole /64.
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    };
    rate.limiter.check_key(&client).map_err(|until| {
        Refusal::too_many(rate.cause.clone(), until.wait_time_from(rate.limiter.clock().now()))
    })?;
    Ok(next.run(request).await)
}
