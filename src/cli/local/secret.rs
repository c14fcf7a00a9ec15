//! `tabhand secret`. Setting and deleting write the file in this process, so that no door of the daemon offers them.

use std::io::{self, IsTerminal, Read};

use argh::{ArgsInfo, FromArgs};
use serde_json::json;

use super::Local;
use crate::api::{self, Failure, Result, SecretKind};
use crate::cli::{Invocation, subcommands};
use crate::commands::{Output, Reach};
use crate::formats::framing::text::Text;
use crate::host::secret_store::{self, SecretStore};
use crate::{mask, os};

/// Well over the longest value, in any encoding.
const MOST_BYTES_READ: u64 = 64 << 10;
const GUESSABLE: &str = "this value is short or ordinary: it will be masked in other text too, which can give it away";

/// Store passwords and one-time keys, which `type --secret` enters and no reply shows.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "secret")]
#[argh(example = "tabhand secret set billing --site https://billing.example\ntabhand type Password --secret billing")]
pub struct Secret {
    #[argh(subcommand)]
    command: OfSecret,
}

impl Local for Secret {
    const REACH: Reach = Reach::Profile;

    fn run(self, cli: &Invocation) -> Result<Output> {
        self.command.execute(cli)
    }
}

subcommands! { OfSecret: .Set, api.ListSecrets, .Delete }

/// Store a secret for one site. The value comes from stdin, or from a prompt that does not echo.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "set", example = "tabhand secret set billing-code --site https://billing.example --totp")]
struct Set {
    /// what callers will know it by
    #[argh(positional)]
    name: String,
    /// the only origin into which it is typed
    #[argh(option, arg_name = "origin")]
    site: String,
    /// the value is a base32 key or an otpauth: URL, and its present code is typed
    #[argh(switch)]
    totp: bool,
    /// any field may take it, not only a password field
    #[argh(switch)]
    plain: bool,
}

impl Local for Set {
    const REACH: Reach = Reach::Machine;

    fn run(self, cli: &Invocation) -> Result<Output> {
        cli.refuse_timeout()?;
        let kind = match (self.totp, self.plain) {
            (true, true) => return Err(Failure::invalid("--totp does not go with --plain")),
            (true, false) => SecretKind::Totp,
            (false, true) => SecretKind::Plain,
            (false, false) => SecretKind::Password,
        };
        let (name, site) = (self.name, secret_store::origin_of(&self.site)?);
        secret_store::check_name(&name)?;
        let value = read_value(&name)?;
        let warning = mask::is_ordinary(&value).then_some(GUESSABLE);
        let secret = secret_store::Secret { name: name.clone(), site: site.clone(), kind, value };
        let replaced = SecretStore::new(&cli.home).set(secret)?;
        let output = Output::new(format!("{} {name} for {site}", if replaced { "replaced" } else { "stored" }));
        let json = json!({ "ok": true, "name": name, "site": site, "kind": kind, "replaced": replaced });
        Ok(output.warning(warning).with_json(&json))
    }
}

/// Spaces are part of a value, and final line breaks are not.
fn read_value(name: &str) -> Result<String> {
    let mut bytes = Vec::new();
    let read = match io::stdin().is_terminal() {
        true => os::read_unseen_line(&format!("Value of {name}: ")).map(|line| bytes = line.into_bytes()),
        false => io::stdin().take(MOST_BYTES_READ).read_to_end(&mut bytes).map(drop),
    };
    read.map_err(Failure::while_trying("read the value"))?;
    let text = Text::decode(&bytes).map_err(|cause| Failure::invalid(format!("cannot read the value: {cause}")))?;
    Ok(text.body().replace("\r\n", "\n").trim_matches(['\r', '\n']).to_owned())
}

/// Delete a secret.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "delete", example = "tabhand secret delete billing")]
struct Delete {
    /// its name
    #[argh(positional)]
    name: String,
}

impl Local for Delete {
    const REACH: Reach = Reach::Machine;

    fn run(self, cli: &Invocation) -> Result<Output> {
        cli.refuse_timeout()?;
        SecretStore::new(&cli.home).delete(&self.name)?;
        Ok(Output::new(format!("deleted {}", self.name)).with_json(&json!({ "ok": true, "name": self.name })))
    }
}
