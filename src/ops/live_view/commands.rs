//! The live view's commands, other than mouse and key input. None changes an agent's current tab or shows in the feed.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{OptionFuture, ready};
use futures_util::{FutureExt, TryFutureExt};
use serde::Deserialize;
use serde_json::{Value, json};

use super::drafts::{self, Draft};
use super::overview::{FoundTab, find_tab};
use crate::api::failure::Facts;
use crate::api::{AnswerApproval, Failure, FailureKind, Markup, Result};
use crate::cdp::protocol::target::TargetId;
use crate::mask;
use crate::ops::navigation::check_destination;
use crate::ops::{Service, approvals, promptly};
use crate::page::input::Delivery;
use crate::page::tab::dialogs::Answer;
use crate::page::tab::navigation::Destination;
use crate::page::tab::steering::naming_host;
use crate::page::{Credentials, Tab};
use crate::runtime::deadline::Deadline;

const READING_TIME: Duration = Duration::from_secs(20);
/// Short, because the view sends a query after each click, and they must not pile up on a busy page.
const QUERY_TIME: Duration = Duration::from_secs(5);

#[derive(Deserialize)]
#[serde(rename = "tagged by name", rename_all = "camelCase")]
pub enum Command {
    /// Starts the browser if need be.
    NewTab {
        profile: String,
    },
    /// Saving the same `id` again makes no second annotation.
    Annotate {
        id: String,
        markup: Markup,
        png: String,
    },
    KeepDraft(Draft),
    DropDraft {
        id: String,
    },
    NewestDraft,
    AnswerApproval(AnswerApproval),
    OnTab {
        tab: TargetId,
        action: Action,
    },
}

#[derive(Deserialize)]
#[serde(rename = "tagged by name", rename_all = "camelCase")]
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
    /// Rids the page of a caller's scripts.
    Freshen,
    Dialog {
        id: String,
        accept: bool,
        text: Option<String>,
    },
    /// With no name, cancels the prompt.
    SignIn {
        id: u64,
        username: Option<String>,
        #[serde(default)]
        password: String,
    },
    Survey,
    OpenChoices,
    /// With no index, only closes the list.
    Choose {
        index: Option<u32>,
    },
    SelectedText,
    Paste {
        text: String,
        html: String,
    },
    /// The kind of on-screen keyboard that the focused element needs, if any.
    KeyboardKind,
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
            Self::Annotate { id, markup, png } => {
                let png =
                    data_encoding::BASE64.decode(png.as_bytes()).map_err(Failure::while_trying("read the picture"))?;
                Ok(json!(service.annotations.save(&service.home, id, markup, &png)?.to_string_lossy()))
            }
            Self::KeepDraft(draft) => Ok(drafts::keep(&service.home, draft)?.into()),
            Self::DropDraft { id } => Ok(drafts::remove(&service.home, &id).into()),
            Self::AnswerApproval(answer) => approvals::answer(service, &answer).await.map(|_| Value::Null),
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
                let check = check_destination(&tab.environment.policy_checker, &url);
                tab.steer(Destination::Url(&url), check.map_err(|error| naming_host(error, &url)).boxed()).await
            }
            Self::History { step } => tab.steer(Destination::History(step.into()), ready(Ok(())).boxed()).await,
            Self::Reload => match tab.steer(Destination::Reload, tab.check_url_for_person().boxed()).await {
                Err(error) if error.facts() == Some(&Facts::WouldResend) => return Ok("asksToResend".into()),
                reloaded => reloaded,
            },
            Self::Resend => tab.steer(Destination::Resend, tab.check_url_for_person().boxed()).await,
            Self::SignIn { id, username, password } => {
                let credentials = username.map(|username| Credentials { username, password });
                return Ok(tab.answer_sign_in(id, credentials).into());
            }
            Self::Dialog { id, accept, text } => {
                let text = text.or_else(|| tab.read(|state| state.dialogs.pending()?.default_value.clone()));
                promptly(tab.answer_dialog(Answer { accept, prompt_text: text }, Some(&id), Duration::ZERO))
                    .await
                    .map(drop)
            }
            Self::Freshen => browser.freshen(&tab, true).await,
            Self::Survey => return survey(&tab).await,
            Self::OpenChoices => return query_page(&tab, last_input, "survey.openChoices", json!([])).await,
            Self::Choose { index } => return query_page(&tab, last_input, "survey.choose", json!([index])).await,
            Self::SelectedText => return query_page(&tab, last_input, "survey.selectedText", json!([])).await,
            Self::Paste { text, html } => paste(&tab, last_input, &text, &html).await,
            Self::KeyboardKind => return query_page(&tab, last_input, "survey.keyboardKind", json!([])).await,
        };
        done.map(|()| Value::Null)
    }
}

async fn survey(tab: &Arc<Tab>) -> Result<Value> {
    let deadline = Deadline::after(READING_TIME);
    let features = tab.run(deadline, "the page to be read", tab.survey(deadline)).await?;
    let url = mask::address(&tab.url());
    tab.check_url_for_person().await?;
    Ok(json!({ "url": url, "features": features }))
}

/// The browser would hold a call to the page back, and then put it to the next page.
fn is_leaving(tab: &Tab) -> bool {
    tab.main_frame().pending.is_some_and(|pending| pending.loader.is_some())
}

async fn paste(tab: &Arc<Tab>, last_input: Option<Delivery>, text: &str, html: &str) -> Result<()> {
    if !tab.is_held() || is_leaving(tab) {
        return Err(Failure::conflict("nothing was pasted, since the tab is loading another page or is not yours"));
    }
    let pasted = async {
        OptionFuture::from(last_input).await;
        tab.paste(text, html).await
    };
    match tab.run(Deadline::after(QUERY_TIME), "the page to take the paste", pasted).await {
        // The view shows the dialog.
        Err(Failure { kind: FailureKind::DialogOpen, .. }) => Ok(()),
        outcome => outcome,
    }
}

async fn query_page(tab: &Arc<Tab>, last_input: Option<Delivery>, function: &str, args: Value) -> Result<Value> {
    if is_leaving(tab) {
        return Ok(Value::Null);
    }
    let asked = async {
        OptionFuture::from(last_input).await;
        Ok(tab.ask_any_frame(function, args).await.unwrap_or_default())
    };
    let answer = tab.run(Deadline::after(QUERY_TIME), "the page to respond", asked).await?;
    tab.check_url_for_person().await.map(|()| answer)
}
