//! Which bounds hold for a call, and what a bounded session may not ask for.

use crate::api::{Bounds, Failure, FailureKind, Result, Scope, Spec, Step};
use crate::browser::bounds::needs_own_browser;
use crate::browser::check_name;
use crate::host::session_names::{self, Confinement};
use crate::ops::Service;
use crate::policy::BoundRules;

/// The bounds that a name has, whether or not its session is live.
fn of_name(service: &Service, name: &str) -> Result<Option<Confinement>> {
    match service.sessions.named(name) {
        Some(session) => Ok(session.bounds.as_ref().map(|bounds| bounds.confinement.clone())),
        None => session_names::confinement(&service.home, name),
    }
}

/// `audit.helper` lies within `audit`, and has its bounds. So a model cannot leave them by naming a session.
fn of_outer_name(service: &Service, name: &str) -> Result<Option<Confinement>> {
    let outer = name.match_indices('.').filter(|(at, _)| *at > 0).map(|(at, _)| of_name(service, &name[..at]));
    outer.filter_map(Result::transpose).next().transpose()
}

pub fn is_bounded(service: &Service, scope: &Scope) -> Result<bool> {
    let name = scope.session.as_ref().filter(|name| check_name("a session's name", name).is_ok());
    let Some(name) = name else { return Ok(!scope.bounds.is_empty()) };
    Ok(!scope.bounds.is_empty() || of_name(service, name)?.is_some() || of_outer_name(service, name)?.is_some())
}

/// The bounds of the call's session. Fails if the call asks for others than the session has.
pub(super) fn settle(service: &Service, name: &str, scope: &Scope) -> Result<Option<Confinement>> {
    let (own, outer) = (of_name(service, name)?, of_outer_name(service, name)?);
    if own.is_none() && outer.is_none() && scope.bounds.is_empty() {
        return Ok(None);
    }
    let conflict = |cause: String| {
        Failure::conflict(format!("session \"{name}\" {cause}")).ask_user("only a new session can have other bounds")
    };
    if own.is_none() && service.sessions.named(name).is_some() {
        return Err(conflict("began without bounds".into()));
    }
    if own.is_some() && outer.is_some() && own != outer {
        return Err(conflict("has other bounds than the session that it lies within".into()));
    }
    let (asked, config) = (BoundRules::of(&scope.bounds)?.bounds(), service.config.in_force());
    let Some(held) = own.or(outer) else {
        let profile = config.profile(scope.profile.as_deref())?;
        if !profile.is_managed() || profile.grid.is_some() {
            return Err(needs_own_browser(&profile.name));
        }
        let has_logins = !scope.isolated && !session_names::is_isolated(&service.home, name)?;
        return Ok(Some(Confinement { bounds: asked, profile: profile.name.clone(), has_logins }));
    };
    if !repeats(&asked, &held.bounds) {
        return Err(conflict(format!("is bounded by {}", held.bounds.in_words())));
    }
    if scope.profile.is_some() && config.profile(scope.profile.as_deref())?.name != held.profile {
        return Err(conflict(format!("is bounded to profile \"{}\"", held.profile)));
    }
    if scope.isolated && held.has_logins {
        return Err(conflict("has a copy of the profile's logins, so it is not isolated".into()));
    }
    Ok(Some(held))
}

/// Whether each bound that a later call gives is the one that the session has.
fn repeats(asked: &Bounds, held: &Bounds) -> bool {
    (asked.sites.is_empty() || asked.sites == held.sites)
        && (asked.writes.is_none() || asked.writes == held.writes)
        && (asked.allow_write.is_empty() || asked.allow_write == held.allow_write)
}

pub(super) fn check_offered(service: &Service, scope: &Scope, spec: &Spec) -> Result<()> {
    match spec.outside_bounds {
        Some(what) if is_bounded(service, scope)? => {
            Err(Failure::new(FailureKind::Forbidden, format!("a bounded session may not {what}")))
        }
        _ => Ok(()),
    }
}

pub fn refusal_of_node() -> Failure {
    Failure::unsupported("a bounded session cannot use a node's browser")
        .suggest(Step::UseHost, "uses this machine's, or the user can bound a session on the node itself")
}
