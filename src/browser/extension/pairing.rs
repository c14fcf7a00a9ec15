//! A profile's pairing string, and the proofs of its key. `web/pairing.js` is the other side.

use std::net::{Ipv4Addr, TcpListener};
use std::ops::Range;
use std::path::PathBuf;
use std::{fs, io};

use hmac::{Hmac, Mac};
use sha2::Sha256;

use crate::api::{Failure, Result};
use crate::config::{Driver, ProfileConfig};
use crate::host::folders::{make_private, write_atomically};
use crate::host::home::Home;
use crate::host::{random, user_file};

const KEY_BYTES: usize = 32;
const LARGEST_FILE: u64 = 1 << 16;
/// Below the range that systems use for outgoing connections, so that a stored port stays free.
const PORTS: Range<u16> = 20_000..30_000;

#[derive(Clone, PartialEq)]
pub struct Pairing {
    pub port: u16,
    /// In hex.
    key: String,
}

#[derive(Clone, Copy)]
pub enum Side {
    Relay,
    Extension,
}

pub struct Nonces {
    pub relay: String,
    pub extension: String,
}

impl Pairing {
    /// The profile's pairing, if it has one. A `cdpPort` in the config overrides the stored port.
    pub fn load(home: &Home, profile: &ProfileConfig) -> Result<Option<Self>> {
        let path = file(home, profile)?;
        let text = match user_file::read(&path, LARGEST_FILE) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.map_err(Failure::while_trying(format!("read {}", path.display())))?,
        };
        let stored = Self::parse(text.body()).ok_or_else(|| {
            Failure::conflict(format!("{} holds no pairing string", path.display()))
                .ask_user("run `tabhand extension pair --new`")
        })?;
        Ok(Some(Self { port: profile.endpoint.as_ref().map_or(stored.port, |endpoint| endpoint.port()), ..stored }))
    }

    /// Gives the profile a new key, which ends any earlier pairing.
    pub fn create(home: &Home, profile: &ProfileConfig) -> Result<Self> {
        let path = file(home, profile)?;
        let port = profile.endpoint.as_ref().map_or_else(free_port, |endpoint| Ok(endpoint.port()))?;
        let pairing = Self { port, key: random::hex(KEY_BYTES) };
        make_private(&home.profile_dir(&profile.name))?;
        write_atomically(&path, pairing.reveal().as_bytes())?;
        Ok(pairing)
    }

    /// Returns whether there was a pairing.
    pub fn remove(home: &Home, profile: &ProfileConfig) -> Result<bool> {
        let path = file(home, profile)?;
        match fs::remove_file(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(false),
            removed => removed.map(|()| true).map_err(Failure::while_trying(format!("remove {}", path.display()))),
        }
    }

    pub fn require_driver(profile: &ProfileConfig) -> Result<()> {
        let name = &profile.name;
        (profile.driver == Driver::Extension).then_some(()).ok_or_else(|| {
            Failure::invalid(format!("profile \"{name}\" does not use the extension"))
                .advice("name one whose driver is extension")
        })
    }

    /// The string that the user pastes, key included.
    pub fn reveal(&self) -> String {
        format!("ws://127.0.0.1:{}/extension#{}", self.port, self.key)
    }

    fn parse(text: &str) -> Option<Self> {
        let address = text.trim().strip_prefix("ws://127.0.0.1:")?;
        let (port, key) = address.split_once("/extension#")?;
        let key = hex::decode(key).ok().filter(|key| key.len() == KEY_BYTES)?;
        Some(Self { port: port.parse().ok().filter(|port| *port != 0)?, key: hex::encode(key) })
    }

    pub(super) fn proof(&self, side: Side, nonces: &Nonces) -> String {
        hex::encode(self.signer(side, nonces).finalize().into_bytes())
    }

    pub(super) fn is_proof(&self, proof: &str, side: Side, nonces: &Nonces) -> bool {
        hex::decode(proof).is_ok_and(|proof| self.signer(side, nonces).verify_slice(&proof).is_ok())
    }

    fn signer(&self, side: Side, Nonces { relay, extension }: &Nonces) -> Hmac<Sha256> {
        let role = match side {
            Side::Relay => "relay",
            Side::Extension => "extension",
        };
        let signer = Hmac::new_from_slice(&hex::decode(&self.key).expect("a key is hex"));
        signer.expect("HMAC takes any key").chain_update(format!("tabhand {role} {} {relay} {extension}", self.port))
    }
}

fn file(home: &Home, profile: &ProfileConfig) -> Result<PathBuf> {
    Pairing::require_driver(profile)?;
    Ok(home.profile_dir(&profile.name).join("pairing"))
}

/// Searches from a random port, because the stored port of a profile that is not listening now also looks free.
fn free_port() -> Result<u16> {
    let skipped = usize::from_str_radix(&random::hex(2), 16).unwrap_or_default() % PORTS.len();
    let free = PORTS.skip(skipped).chain(PORTS).find(|port| TcpListener::bind((Ipv4Addr::LOCALHOST, *port)).is_ok());
    free.ok_or_else(|| Failure::conflict("no loopback port is free").ask_user("give the profile a cdpPort"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pairing(port: u16, digit: &str) -> Pairing {
        Pairing { port, key: digit.repeat(64) }
    }

    #[test]
    fn a_string_is_read_back_whatever_an_editor_put_around_it() {
        let text = pairing(20_001, "a").reveal();
        assert!(Pairing::parse(&format!("\r\n{text}\r\n\r\n")) == Some(pairing(20_001, "a")));
        for bad in [&text[..text.len() - 2], &text.replace("127.0.0.1", "a.test"), &text.replace("20001", "0"), ""] {
            assert!(Pairing::parse(bad).is_none(), "{bad}");
        }
    }

    #[test]
    fn a_proof_holds_for_one_key_port_side_and_pair_of_nonces() {
        let nonces = |relay: &str, extension: &str| Nonces { relay: relay.into(), extension: extension.into() };
        let proof = pairing(1, "a").proof(Side::Relay, &nonces("r", "e"));
        assert!(pairing(1, "a").is_proof(&proof, Side::Relay, &nonces("r", "e")));
        assert!(!pairing(1, "b").is_proof(&proof, Side::Relay, &nonces("r", "e")));
        assert!(!pairing(2, "a").is_proof(&proof, Side::Relay, &nonces("r", "e")));
        assert!(!pairing(1, "a").is_proof(&proof, Side::Extension, &nonces("r", "e")));
        assert!(!pairing(1, "a").is_proof(&proof, Side::Relay, &nonces("x", "e")));
        assert!(!pairing(1, "a").is_proof(&proof, Side::Relay, &nonces("r", "x")));
        assert!(!pairing(1, "a").is_proof("", Side::Relay, &nonces("r", "e")));
    }
}
