//! How to reach a host that the policy allows: directly at its addresses, or by name through the user's proxy.

use std::io;
use std::net::IpAddr;

use super::net::{self, Stream};
use super::policy_checker::ConnectError;
use super::upstream::UpstreamProxy;
use crate::config::Endpoint;
use crate::policy::Host;

#[derive(Clone)]
pub struct Route {
    pub host: Host,
    pub port: u16,
    /// The addresses that the policy checked. We never resolve the name again. Behind a proxy there may be none.
    pub addresses: Vec<IpAddr>,
    pub hop: Option<UpstreamProxy>,
}

impl Route {
    pub async fn connect(&self) -> Result<Box<dyn Stream>, ConnectError> {
        let Some(hop) = &self.hop else {
            let stream = net::connect(&self.addresses, self.port).await;
            return Ok(Box::new(stream.map_err(|cause| ConnectError::Unreachable(cause.kind()))?));
        };
        hop.tunnel(&self.host, self.port).await
    }

    /// As `connect`, with TLS if the endpoint's scheme asks for that.
    pub async fn open(&self, endpoint: &Endpoint) -> io::Result<Box<dyn Stream>> {
        net::secure_if_asked(self.connect().await?, endpoint).await
    }
}
