//! The live view's commands, other than mouse and key input. None changes an agent's current tab or shows in the feed.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::OptionFuture;
use serde::Deserialize;
use serde_json::{Value, json};

use super::drafts::{self, Draft};
use super::overview::{FoundTab, find_tab};
use crate::api::failure::Facts;
use crate::api::spec::timeouts;
use crate::api::{Failure, FailureKind, Markup, Result};
use crate::cdp::protocol::target::TargetId;
use crate::mask;
use crate::ops::navigation::check_destination;
use crate::ops::{Service, promptly};
use crate::page::input::Delivery;
use crate::page::tab::dialogs::Answer;
use crate::page::tab::navigation::Destination;
use crate::page::{LoadState, Tab};
use crate::runtime::deadline::Deadline;

const READING_TIME: Duration = Duration::from_secs(20);
/// Short, because the view sends a query after each click, and they must not pile up on a busy page.
const QUERY_TIME: Duration = Duration::from_secs(5);

#[derive(Deserialize)]
#[serde(tag = "name", rename_all = "camelCase")]
pub enum Command {
    /// Starts the browser if need be.
    NewTab {
        profile: String,
    },
    Annotate {
        markup: Markup,
        png: String,
    },
    KeepDraft(Draft),
    DropDraft {
        id: String,
    },
    NewestDraft,
    OnTab {
        tab: TargetId,
        action: Action,
    },
}

#[derive(Deserialize)]
#[serde(tag = "name", rename_all = "camelCase")]
pub enum Action {
    Close,
    Navigate {
        url: String,
    },
    History {
        step: i8,
    },
    /// If reloading would submit a form again, it does nothing and replies `"asksToResend"`.
    Reload,
    Resend,
    Dialog {
        id: String,
        accept: bool,
        text: Option<String>,
    },
    Survey,
    OpenChoices,
    /// With no index, only closes the list.
    Choose {
        index: Option<u32>,
    },
    SelectedText,
}

impl Command {
    pub(super) async fn run(self, service: &Service, last_input: Option<Delivery>) -> Result<Value> {
        // Annotations and drafts skip this check, so that a broken config cannot lose a person's drawing.
        if matches!(self, Self::NewTab { .. } | Self::OnTab { .. }) {
            service.config.current()?.require_enabled()?;
        }
        match self {
            Self::NewTab { profile } => {
                let browser = service.profiles.get(Some(&profile))?.start(None).await?;
                Ok(json!(promptly(browser.new_tab_for(None, None)).await?.target_id))
            }
            Self::Annotate { markup, png } => {
                let png =
                    data_encoding::BASE64.decode(png.as_bytes()).map_err(Failure::while_trying("read the picture"))?;
                Ok(json!(service.annotations.save(&service.home, markup, &png)?.to_string_lossy()))
            }
            Self::KeepDraft(draft) => Ok(drafts::keep(&service.home, draft)?.into()),
            Self::DropDraft { id } => Ok(drafts::remove(&service.home, &id).into()),
            Self::NewestDraft => Ok(drafts::newest(&service.home)),
            Self::OnTab { tab, action } => action.run(find_tab(service, &tab)?, last_input).await,
        }
    }
}

impl Action {
    async fn run(self, FoundTab { browser, tab, .. }: FoundTab, last_input: Option<Delivery>) -> Result<Value> {
        let done = match self {
            Self::Close => promptly(browser.close_tab(&tab)).await,
            Self::Navigate { url } => {
                check_destination(&tab.environment.policy_checker, &url).await?;
                go(&tab, Destination::Url(&url)).await
            }
            Self::History { step } => go(&tab, Destination::History(step.into())).await,
            Self::Reload => {
                tab.check_url().await?;
                match go(&tab, Destination::Reload).await {
                    Err(error) if error.facts() == Some(&Facts::WouldResend) => return Ok("asksToResend".into()),
                    reloaded => reloaded,
                }
            }
            Self::Resend => {
                tab.check_url().await?;
                go(&tab, Destination::Resend).await
            }
            Self::Dialog { id, accept, text } => {
                let text = text.or_else(|| tab.read(|state| state.dialogs.pending()?.default_value.clone()));
                promptly(tab.answer_dialog(Answer { accept, prompt_text: text }, Some(&id), Duration::ZERO))
                    .await
                    .map(drop)
            }
            Self::Survey => return survey(&tab).await,
            Self::OpenChoices => return query_page(&tab, last_input, "survey.openChoices", json!([])).await,
            Self::Choose { index } => return query_page(&tab, last_input, "survey.choose", json!([index])).await,
            Self::SelectedText => return query_page(&tab, last_input, "survey.selectedText", json!([])).await,
        };
        done.map(|()| Value::Null)
    }
}

async fn go(tab: &Arc<Tab>, destination: Destination<'_>) -> Result<()> {
    tab.disarm_for_person();
    match tab.go(destination, LoadState::Committed, timeouts::NAVIGATION.start(None)).await {
        // The view shows the dialog.
        Ok(_) | Err(Failure { kind: FailureKind::DialogOpen, .. }) => Ok(()),
        Err(error) => Err(error),
    }
}

async fn survey(tab: &Arc<Tab>) -> Result<Value> {
    let deadline = Deadline::after(READING_TIME);
    let features = tab.run(deadline, "the page to be read", tab.survey(deadline)).await?;
    let url = mask::address(&tab.url());
    tab.check_url().await?;
    Ok(json!({ "url": url, "features": features }))
}

async fn query_page(tab: &Arc<Tab>, last_input: Option<Delivery>, function: &str, args: Value) -> Result<Value> {
    let asked = async {
        OptionFuture::from(last_input).await;
        Ok(tab.ask_any_frame(function, args).await.unwrap_or_default())
    };
    let answer = tab.run(Deadline::after(QUERY_TIME), "the page to respond", asked).await?;
    tab.check_url().await.map(|()| answer)
}
