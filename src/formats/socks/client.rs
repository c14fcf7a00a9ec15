//! The client's half of SOCKS5, with a password (RFC 1929), for the user's own proxy.

use std::net::IpAddr;

use super::{CONNECT, IPV4, IPV6, NAME, NO_AUTHENTICATION, Unsupported, VERSION};
use crate::policy::Host;

const PASSWORD: u8 = 2;
const NO_METHOD: u8 = 0xff;
const LOGIN_VERSION: u8 = 1;

pub fn greeting(has_login: bool) -> &'static [u8] {
    if has_login { &[VERSION, 2, NO_AUTHENTICATION, PASSWORD] } else { &[VERSION, 1, NO_AUTHENTICATION] }
}

/// Reads the answer to the greeting.
pub fn wants_login(answer: [u8; 2]) -> Result<bool, Unsupported> {
    match answer {
        [VERSION, NO_AUTHENTICATION] => Ok(false),
        [VERSION, PASSWORD | NO_METHOD] => Ok(true),
        _ => Err(Unsupported),
    }
}

/// `None` if either is too long.
pub fn login(user: &[u8], password: &[u8]) -> Option<Vec<u8>> {
    Some([vec![LOGIN_VERSION], length_prefixed(user)?, length_prefixed(password)?].concat())
}

pub fn is_signed_in(answer: [u8; 2]) -> bool {
    answer[1] == 0
}

/// `None` if the name is too long.
pub fn connect(host: &Host, port: u16) -> Option<Vec<u8>> {
    let (kind, field) = match host {
        Host::Name(name) => (NAME, length_prefixed(name.as_bytes())?),
        Host::Address(IpAddr::V4(address)) => (IPV4, address.octets().into()),
        Host::Address(IpAddr::V6(address)) => (IPV6, address.octets().into()),
    };
    Some([&[VERSION, CONNECT, 0, kind][..], &field, &port.to_be_bytes()].concat())
}

/// Takes the first five bytes of a reply. Returns how many more follow if it says "connected", and else its error code.
pub fn rest_of_reply(start: [u8; 5]) -> Result<usize, u8> {
    match start {
        [VERSION, 0, _, IPV4, _] => Ok(5),
        [VERSION, 0, _, IPV6, _] => Ok(17),
        [VERSION, 0, _, NAME, length] => Ok(usize::from(length) + 2),
        [_, code, ..] => Err(code),
    }
}

fn length_prefixed(field: &[u8]) -> Option<Vec<u8>> {
    Some([&[u8::try_from(field.len()).ok()?], field].concat())
}
