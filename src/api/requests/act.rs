//! `POST /act`. The kinds of action are in `api::actions`.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::api::actions::{Action, UnderPlaywright, Wait, read_action};
use crate::api::fields::{self, Fields};
use crate::api::{
    Effects, Failure, FailureData, FailureKind, Found, OnTab, OperationClass, Request, Result, Shortfall,
};

/// Act on the page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Act {
    #[serde(flatten)]
    pub action: Action,
    /// Who sends the input. By default, tabhand.
    #[schemars(extend("x-mcp" = "refused"))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub engine: Option<Engine>,
}

/// Who sends an action's input, or records a trace.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    Tabhand,
    Playwright,
}

/// What an action did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ActReply {
    /// Where the tab is now. Left out if the policy denies that address.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// What the script of `evaluate`, or a page's tool, gave. Left out if that was `undefined`.
    #[serde(default, deserialize_with = "keeping_null")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Value>,
    /// Where `scroll` got to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scroll: Option<ScrollPosition>,
    /// What `selectText` selected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selected: Option<String>,
    /// Of each step of a batch that ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub results: Option<Vec<StepResult>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub aborted: Option<Abort>,
    /// In place of `results`, if a dialog ended the batch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interrupted: Option<Interruption>,
    #[serde(flatten)]
    pub effects: Effects,
}

/// How far a page or a pane is scrolled, in CSS pixels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ScrollPosition {
    pub x: i64,
    pub y: i64,
    pub max_x: i64,
    pub max_y: i64,
}

/// How one step of a batch went. A nested batch is one step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StepResult {
    pub ok: bool,
    #[serde(flatten)]
    pub found: Found,
    /// Why it failed, in the words of the HTTP API.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The same as data.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<FailureData>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub navigated: bool,
    /// Where it navigated to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scroll: Option<ScrollPosition>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// What a field holds, if the page has reformatted the text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
}

/// A batch stopped early, because the page that its refs belong to has gone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Abort {
    pub reason: AbortReason,
    /// Counted from 1.
    pub after_action: usize,
    pub url: String,
    pub skipped: usize,
}

/// How the page of a batch went.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum AbortReason {
    Navigation,
    Closed,
}

/// How far a batch had come when a dialog ended it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Interruption {
    pub results: Vec<StepResult>,
    /// The steps that were not made, or not in full.
    pub skipped: usize,
}

fn keeping_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

impl<A: Into<Action>> From<A> for Act {
    fn from(action: A) -> Self {
        Self { action: action.into(), engine: None }
    }
}

impl Request for Act {
    type Reply = OnTab<ActReply>;

    fn parse(mut fields: Fields, beside: &[&str]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Chosen {
            engine: Option<Engine>,
        }
        let chosen = fields::parse(fields.shift_remove_entry("engine").into_iter().collect());
        let Chosen { engine } = chosen.map_err(|failure| failure.with_kind(FailureKind::ActInvalid))?;
        Ok(Self { action: read_action(fields, &[beside, &["engine"]].concat())?, engine })
    }

    /// A batch is refused before any of it has run.
    fn check(&self) -> Result<()> {
        let refused = self.action.with_steps().find(|it| it.kind().under_playwright() == UnderPlaywright::Refused);
        refused.filter(|_| self.engine == Some(Engine::Playwright)).map_or(Ok(()), |action| {
            let cause = match action {
                Action::Type(_) | Action::Fill(_) => "Playwright is never given a secret".to_owned(),
                _ => format!("Playwright has no such {}", action.entry().name),
            };
            Err(Failure::new(FailureKind::ActInvalid, cause).advice("leave engine out"))
        })
    }

    fn class(&self) -> OperationClass {
        match &self.action {
            Action::Wait(Wait { script: None, .. }) => OperationClass::Reading,
            action => action.spec().class,
        }
    }

    fn feed_detail(&self) -> Option<String> {
        self.action.kind().feed_detail()
    }

    fn shortfall(reply: &Self::Reply) -> Option<Shortfall> {
        let failed_step = || reply.steps().find(|(_, step)| !step.ok).map(|(number, _)| Shortfall::StepFailed(number));
        reply.effects.shortfall().or_else(failed_step)
    }
}

impl ActReply {
    /// The steps of a batch that ran, numbered from 1.
    pub fn steps(&self) -> impl Iterator<Item = (usize, &StepResult)> {
        let results = self.interrupted.as_ref().map(|batch| &batch.results).or(self.results.as_ref());
        (1..).zip(results.into_iter().flatten())
    }

    /// The first reason why the action is not complete.
    pub(crate) fn failure(&self) -> Option<Failure> {
        let failed_step = self.steps().find_map(|(number, step)| {
            let FailureData { kind, explanation } = step.failure.clone()?;
            Some(Failure::explained(kind, explanation).about(format!("action {number}")))
        });
        let aborted = self.aborted.as_ref().map(|Abort { after_action, skipped, .. }| {
            Failure::document_gone().noting(format!("after action {after_action}, so {skipped} were skipped"))
        });
        failed_step.or(aborted).or_else(|| self.effects.is_held_up().then(Failure::dialog_open))
    }

    /// Whether all that was asked for happened. A dialog, a step that failed or a navigation in a batch can prevent
    /// that without failing the call.
    pub fn is_complete(&self) -> bool {
        self.failure().is_none() && self.steps().all(|(_, step)| step.ok)
    }
}
