//! Time-based one-time codes (RFC 6238), and the two ways in which sites hand out their keys.

use std::time::Duration;

use data_encoding::BASE32_NOPAD;
use hmac::digest::KeyInit;
use hmac::{Hmac, Mac};
use url::Url;

/// Sites give at least 80 bits. Anything shorter is more likely a code or a password than a key.
const SHORTEST_KEY_BYTES: usize = 10;

pub struct Totp {
    /// The key in base32, as it was given.
    pub written_key: String,
    key: Vec<u8>,
    sign: fn(&[u8], &[u8]) -> Vec<u8>,
    digits: u32,
    period_s: u64,
}

impl Totp {
    /// Reads a base32 key or an `otpauth:` URL. The error never quotes either.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let mut totp = Self {
            written_key: text.trim().to_owned(),
            key: Vec::new(),
            sign: sign::<Hmac<sha1::Sha1>>,
            digits: 6,
            period_s: 30,
        };
        if let Some(url) = Url::parse(text.trim()).ok().filter(|url| url.scheme() == "otpauth") {
            totp.read_url(&url)?;
        }
        let mut lenient = BASE32_NOPAD.specification();
        lenient.check_trailing_bits = false;
        let key = lenient.encoding().ok().and_then(|base32| base32.decode(totp.plain_key().as_bytes()).ok());
        totp.key = key.ok_or("it is neither a base32 key nor an otpauth: URL that has one")?;
        if totp.key.len() < SHORTEST_KEY_BYTES { Err("its key has fewer than 16 characters") } else { Ok(totp) }
    }

    fn read_url(&mut self, url: &Url) -> Result<(), &'static str> {
        if !url.host_str().is_some_and(|kind| kind.eq_ignore_ascii_case("totp")) {
            return Err("the URL does not start with otpauth://totp/");
        }
        self.written_key.clear();
        for (name, value) in url.query_pairs() {
            let number = |range: std::ops::RangeInclusive<u32>| value.parse().ok().filter(|it| range.contains(it));
            match (&*name.to_ascii_lowercase(), &*value.to_ascii_uppercase()) {
                ("secret", _) => self.written_key = value.to_string(),
                ("digits", _) => self.digits = number(6..=10).ok_or("the URL's digits are not 6 to 10")?,
                ("period", _) => {
                    self.period_s = number(1..=3600).ok_or("the URL's period is not 1 to 3600 seconds")?.into();
                }
                ("algorithm", "SHA1") => {}
                ("algorithm", "SHA256") => self.sign = sign::<Hmac<sha2::Sha256>>,
                ("algorithm", "SHA512") => self.sign = sign::<Hmac<sha2::Sha512>>,
                ("algorithm", _) => return Err("the URL's algorithm is not SHA1, SHA256 or SHA512"),
                _ => {}
            }
        }
        Ok(())
    }

    /// The key in capitals, without the spaces, dashes and padding that sites add.
    pub fn plain_key(&self) -> String {
        self.written_key.replace(|letter: char| letter.is_whitespace() || "-=".contains(letter), "").to_uppercase()
    }

    pub fn period(&self) -> Duration {
        Duration::from_secs(self.period_s)
    }

    /// The code at this time since 1970, and how much longer it holds.
    pub fn code_at(&self, time: Duration) -> (String, Duration) {
        let step = time.as_secs() / self.period_s;
        let signature = (self.sign)(&self.key, &step.to_be_bytes());
        let start = usize::from(signature[signature.len() - 1] & 0xf);
        let number = signature[start..start + 4].iter().fold(0, |number, byte| number << 8 | u64::from(*byte));
        let code = format!("{:01$}", (number & 0x7fff_ffff) % 10_u64.pow(self.digits), self.digits as usize);
        (code, Duration::from_secs((step + 1) * self.period_s) - time)
    }
}

fn sign<M: Mac + KeyInit>(key: &[u8], message: &[u8]) -> Vec<u8> {
    let mac = <M as Mac>::new_from_slice(key).expect("HMAC takes a key of any length");
    mac.chain_update(message).finalize().into_bytes().to_vec()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_codes_are_those_of_the_rfc() {
        for (algorithm, key_bytes, at_59, much_later) in [
            ("SHA1", 20, "94287082", "65353130"),
            ("sha256", 32, "46119246", "77737706"),
            ("SHA512", 64, "90693936", "47863826"),
        ] {
            let key = data_encoding::BASE32.encode(&b"1234567890".repeat(7)[..key_bytes]);
            let totp = Totp::parse(&format!("otpauth://totp/a:b?secret={key}&digits=8&algorithm={algorithm}")).unwrap();
            assert_eq!(totp.code_at(Duration::from_secs(59)), (at_59.to_owned(), Duration::from_secs(1)));
            assert_eq!(totp.code_at(Duration::from_secs(20_000_000_000)).0, much_later);
        }
        let spaced = Totp::parse("gezd gnbv gy3t qojq gezd gnbv gy3t qojq\n").unwrap();
        assert_eq!(spaced.code_at(Duration::from_secs(1_111_111_109)).0, "081804");
    }

    #[test]
    fn what_would_give_wrong_codes_is_refused() {
        let url = |rest: &str| format!("otpauth://totp/x?secret=GEZDGNBVGY3TQOJQ{rest}");
        let others = ["", "123456", "GEZDGNBV", "otpauth://totp/x", "otpauth://hotp/x?secret=GEZDGNBVGY3TQOJQ"];
        for text in ["&digits=3", "&period=0", "&algorithm=MD5"].map(url).into_iter().chain(others.map(String::from)) {
            assert!(Totp::parse(&text).is_err(), "{text}");
        }
    }
}
