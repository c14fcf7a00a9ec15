//! Reports what went wrong with a navigation, such as an HTTP error status, which the page itself often does not show.

use crate::api::{Explanation, Landing};
use crate::cdp::protocol::Event;
use crate::cdp::protocol::network::{LoaderId, ResourceType};
use crate::page::logs::clipped;
use crate::page::{Tab, TabEvent, Watch};
use crate::runtime::bounded::push_bounded;
use crate::runtime::sync::Locked;

/// The schemes that the browser shows itself. It would hand any other to an app.
const SHOWN_SCHEMES: [&str; 10] =
    ["http", "https", "about", "blob", "data", "file", "filesystem", "javascript", "view-source", "devtools"];

const MOST_WITHHELD: usize = 4;

/// The HTTP error statuses of recent documents. They are stored because a response arrives before its document commits.
#[derive(Default)]
pub struct ErrorStatuses(std::collections::VecDeque<(LoaderId, Landing)>);

impl ErrorStatuses {
    const KEPT: usize = 32;

    pub fn follow(&mut self, event: &Event) {
        let Event::NetworkResponseReceived(received) = event else { return };
        let (status, headers) = (received.response.status, &received.response.headers);
        if received.r#type != ResourceType::Document || status < 400 {
            return;
        }
        let header = |wanted: &str| crate::cdp::header(headers, wanted);
        let challenge = match status {
            401 => header("www-authenticate"),
            407 => header("proxy-authenticate"),
            _ => None,
        };
        // The protocol joins repeated headers with line breaks.
        let auth_challenge = challenge.map(|challenge| clipped(&challenge.replace('\n', ", ")));
        let landing = Landing { http_status: Some(status), auth_challenge, ..Landing::default() };
        push_bounded(&mut self.0, (LoaderId(received.request_id.0.clone()), landing), Self::KEPT);
    }

    fn of(&self, loader: &LoaderId) -> Option<Landing> {
        self.0.iter().rfind(|(id, _)| id == loader).map(|(_, landing)| landing.clone())
    }
}

pub fn is_app_link(url: &str) -> bool {
    url.split_once(':').is_some_and(|(scheme, _)| !SHOWN_SCHEMES.contains(&scheme) && !scheme.starts_with("chrome"))
}

impl Tab {
    /// What is wrong with the current document.
    pub fn landing(&self) -> Landing {
        self.read(|state| {
            let main = state.frames.main();
            state.error_statuses.of(&main.loader).unwrap_or_else(|| {
                let cause = state.logs.failure_of(&main.loader.0).filter(|_| main.shows_error_page);
                let load_error = cause.map(|(_, cause)| self.environment.policy_checker.explain(&cause, &main.url));
                Landing { load_error, ..Landing::default() }
            })
        })
    }
}

impl Watch {
    /// What went wrong since the watch began.
    pub fn landing(&self) -> Landing {
        let of_page = if self.navigated() { self.tab.landing() } else { self.landing_of_frame().unwrap_or_default() };
        let withheld = self.withheld(of_page.http_status);
        Landing { app_link: self.app_link(), ..of_page }.withholding(withheld)
    }

    fn withheld(&self, status: Option<i64>) -> Vec<Explanation> {
        self.tab.read(|state| {
            let told = self.seen_in(state).filter_map(|event| match event {
                TabEvent::Withheld(what) => Some(what.clone()),
                _ => None,
            });
            let mut lines: Vec<_> = told.take(MOST_WITHHELD).collect();
            lines.dedup();
            if self.navigated_in(state) {
                let secrets = &mut self.tab.environment.emulation.locked().secrets;
                lines.extend(secrets.reminder(&state.frames.main().url, status, &self.tab.sessions()));
            }
            lines
        })
    }

    /// The error status of the frame that the action was aimed at, if it has a new document.
    fn landing_of_frame(&self) -> Option<Landing> {
        self.tab.read(|state| {
            self.seen_in(state).find(|event| **event == TabEvent::FrameNavigated)?;
            let before = state.problems.aimed_frame.as_ref()?;
            let now = state.frames.get(&before.id).filter(|now| now.loader != before.loader)?;
            state.error_statuses.of(&now.loader)
        })
    }

    pub fn app_link(&self) -> Option<String> {
        self.tab.read(|state| {
            self.seen_in(state).find_map(|event| match event {
                TabEvent::Requested { url } if is_app_link(url) => Some(clipped(url)),
                _ => None,
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_scheme_that_the_browser_cannot_show_is_an_apps() {
        assert!(["tel:+4930", "mailto:a@b.example", "ms-word:ofe|u|https://b.example"].into_iter().all(is_app_link));
        assert!(!["", "about:blank", "https://b.example/a:b", "chrome-error://x/"].into_iter().any(is_app_link));
    }
}
