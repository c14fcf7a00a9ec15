//! The server's half of SOCKS5 (RFC 1928): no authentication, and CONNECT only.
//!
//! Each parser takes the bytes received so far and gives `None` until a whole message is there, then the message and
//! its length.

pub mod client;

use std::net::IpAddr;

use crate::policy::Host;

const VERSION: u8 = 5;
const NO_AUTHENTICATION: u8 = 0;
const CONNECT: u8 = 1;
const IPV4: u8 = 1;
const NAME: u8 = 3;
const IPV6: u8 = 4;

/// The answer to an acceptable greeting.
pub const WELCOME: [u8; 2] = [VERSION, NO_AUTHENTICATION];

/// The client is not speaking the part of SOCKS5 that we serve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unsupported;

pub type Parsed<T> = Result<Option<(T, usize)>, Unsupported>;

#[derive(Clone, Debug, PartialEq)]
pub struct Connect {
    pub host: Host,
    pub port: u16,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reply {
    Connected = 0,
    NotAllowed = 2,
    Unreachable = 4,
}

impl Reply {
    /// Browsers ignore the bound address, so it is left zero.
    pub fn encode(self) -> [u8; 10] {
        [VERSION, self as u8, 0, IPV4, 0, 0, 0, 0, 0, 0]
    }
}

pub fn parse_greeting(bytes: &[u8]) -> Parsed<()> {
    match bytes {
        [] | [VERSION] => Ok(None),
        [VERSION, count, rest @ ..] => match rest.get(..usize::from(*count)) {
            None => Ok(None),
            Some(methods) if methods.contains(&NO_AUTHENTICATION) => Ok(Some(((), 2 + methods.len()))),
            Some(_) => Err(Unsupported),
        },
        _ => Err(Unsupported),
    }
}

pub fn parse_connect(bytes: &[u8]) -> Parsed<Connect> {
    if bytes.iter().zip([VERSION, CONNECT, 0]).any(|(got, want)| *got != want) {
        return Err(Unsupported);
    }
    let (start, end) = match bytes.get(3..).unwrap_or_default() {
        [] | [NAME] => return Ok(None),
        [IPV4, ..] => (4, 8),
        [IPV6, ..] => (4, 20),
        [NAME, length, ..] => (5, 5 + usize::from(*length)),
        _ => return Err(Unsupported),
    };
    let Some(&[high, low]) = bytes.get(end..end + 2) else { return Ok(None) };
    let address = |address: IpAddr| Host::Address(address.to_canonical());
    let field = &bytes[start..end];
    let host = match bytes[3] {
        IPV4 => <[u8; 4]>::try_from(field).ok().map(|octets| address(octets.into())),
        IPV6 => <[u8; 16]>::try_from(field).ok().map(|octets| address(octets.into())),
        _ => str::from_utf8(field).ok().and_then(Host::parse),
    };
    Ok(Some((Connect { host: host.ok_or(Unsupported)?, port: u16::from_be_bytes([high, low]) }, end + 2)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn by_name(name: &str, port: u16) -> Vec<u8> {
        [&[VERSION, CONNECT, 0, NAME, name.len() as u8], name.as_bytes(), &port.to_be_bytes()].concat()
    }

    #[test]
    fn an_address_sent_as_a_name_is_an_address() {
        for (name, address) in [("::1", "::1"), ("0x7f.1", "127.0.0.1"), ("::ffff:10.0.0.1", "10.0.0.1")] {
            let (request, _) = parse_connect(&by_name(name, 80)).unwrap().unwrap();
            assert_eq!(request.host, Host::Address(address.parse().unwrap()));
        }
    }

    #[test]
    fn other_protocols_methods_and_commands_are_refused() {
        assert_eq!(parse_greeting(b"GET / HTTP/1.1"), Err(Unsupported));
        assert_eq!(parse_greeting(&[5, 1, 2]), Err(Unsupported));
        assert_eq!(parse_greeting(&[5, 2, 2, 0, 9]), Ok(Some(((), 4))));
        assert_eq!(parse_connect(&[5, 3]), Err(Unsupported));
        assert_eq!(parse_connect(&by_name("a\0b", 80)), Err(Unsupported));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_request_is_read_when_whole_and_no_further(name in "[a-w]{1,40}\\.test", port: u16, extra: Vec<u8>) {
            let message = by_name(&name, port);
            for cut in 0..message.len() {
                prop_assert_eq!(parse_connect(&message[..cut]), Ok(None));
            }
            let want = (Connect { host: Host::Name(name), port }, message.len());
            prop_assert_eq!(parse_connect(&[message, extra].concat()), Ok(Some(want)));
        }
    }
}
