//! Reads `browser.ssrfPolicy`.

use super::section::Section;
use super::{Env, Warnings, substitute};
use crate::api::{Explanation, Result, openclaw};
use crate::policy::{HostAccess, Pattern, Policy};

/// A bad entry of `blockedHostnames` is a fault, because skipping it would allow more than the user meant. A bad entry
/// of another list is only a warning.
pub(super) fn read(
    section: &Section,
    env: Env,
    warnings: &mut Warnings,
    faults: &mut Vec<Explanation>,
) -> Result<Policy> {
    let reach =
        match section.flag("dangerouslyAllowPrivateNetwork")?.max(section.flag(openclaw::OLDER_PRIVATE_NETWORK_KEY)?) {
            Some(true) => HostAccess::Everywhere,
            Some(false) => HostAccess::Listed,
            None => HostAccess::Public,
        };
    let mut permitting = |key| patterns(section, key, env, &mut |warning| warnings.push(warning));
    let policy = Policy {
        reach,
        allowed: [permitting("allowedHostnames")?, permitting(openclaw::OLDER_ALLOWED_HOSTS_KEY)?].concat(),
        trusted: permitting("trustedHostnames")?,
        blocked: patterns(section, "blockedHostnames", env, &mut |fault| faults.push(fault))?,
        allow_benchmark_range: section.flag("allowRfc2544BenchmarkRange")?.unwrap_or(false),
        allow_unique_local_range: section.flag("allowIpv6UniqueLocalRange")?.unwrap_or(false),
    };
    section.warn_of_unknown_keys(&[], warnings);
    Ok(policy)
}

/// An entry that can match nothing is reported and left out.
fn patterns(
    section: &Section,
    key: &'static str,
    env: Env,
    report: &mut dyn FnMut(Explanation),
) -> Result<Vec<Pattern>> {
    let parse = |text: &str| {
        let explain = |why: &str| Explanation::new(format!("{}: {text:?} {why}", section.name(key)));
        let entry = substitute(text, env)
            .map_err(|name| explain(&format!("refers to the variable {name}, which is not set")))?;
        Pattern::parse(&entry).ok_or_else(|| explain("matches nothing").ask_user("write a host or *.domain"))
    };
    Ok(section.texts(key)?.into_iter().filter_map(|text| parse(text).map_err(&mut *report).ok()).collect())
}
