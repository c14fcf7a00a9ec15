//! Selects and toggles, and setting a control of any kind.

use serde::Deserialize;
use serde_json::json;

use super::verdict::{Verdict, judge};
use super::{ClickOptions, InputDriver, Remark, Subject};
use crate::api::{Failure, Result};
use crate::page::World;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Control {
    Select,
    Toggle,
    Text,
}

/// What there is to say of a try to set a `<select>`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Setting {
    /// The list is no `<select>` that can be set, and has to be worked as it is drawn.
    Drawn,
    /// What was chosen, where a value is also the label of another option.
    Labels(Vec<String>),
}

#[derive(Clone, Copy)]
pub struct ChoiceOptions {
    /// The caller named the list, and so goes by the page's words: a label wins over another option's value.
    pub is_by_words: bool,
    pub will_review: bool,
}

/// Why a `<select>` did not keep its choice.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fault {
    fault: String,
    /// It is unseen, and the list that the page draws for it did not follow it.
    is_unfollowed: bool,
}

impl InputDriver<'_> {
    /// Replaces the choice of a `<select>` with the options of these values or labels, or picks them in a drawn list.
    pub async fn select(&self, subject: &Subject, values: &[&str], how: ChoiceOptions) -> Result<Remark> {
        self.expect_inputs(0);
        let setting = self.perform(async {
            let args = json!([subject.key(), values, how.is_by_words]);
            let setting = self.when_ready(subject, "act/choice.select", args).await?;
            if let Some(Setting::Drawn) = setting {
                return Ok(setting);
            }
            match self.fault_of_choice(subject, how.will_review).await? {
                Some(Fault { fault, is_unfollowed: false }) => Err(subject.failure(fault)),
                Some(_) => Ok(Some(Setting::Drawn)),
                None => Ok(setting),
            }
        });
        Ok(match setting.await? {
            Some(Setting::Drawn) => Box::pin(self.select_drawn(subject, values)).await?,
            Some(Setting::Labels(labels)) => Remark { value: Some(labels.join(", ")), labels, ..Remark::default() },
            None => Remark::default(),
        })
    }

    pub(super) async fn check_choice(&self, subject: &Subject) -> Result<()> {
        self.fault_of_choice(subject, false).await?.map_or(Ok(()), |Fault { fault, .. }| Err(subject.failure(fault)))
    }

    async fn fault_of_choice(&self, subject: &Subject, will_review: bool) -> Result<Option<Fault>> {
        let world = &subject.element.world;
        let fault = world.call::<Option<Fault>>("act/choice.selectFailure", (subject.key(), will_review));
        Ok(self.unless_leaving(world, fault).await?.flatten())
    }

    /// Sets a control of any kind to `value`. Call `review` afterwards.
    pub async fn fill(&self, subject: &Subject, value: &str, is_by_words: bool) -> Result<Remark> {
        match self.perform(subject.call("act/choice.kindOf", json!([subject.key()]))).await? {
            Control::Select => self.select(subject, &[value], ChoiceOptions { is_by_words, will_review: true }).await,
            Control::Text => self.replace_text(subject, value, true).await,
            Control::Toggle if ["true", "1", "false", "0", ""].contains(&value) => self.toggle(subject, value).await,
            Control::Toggle => Err(subject.failure("is a checkbox, radio or switch").advice("give it true or false")),
        }
    }

    /// Waits for the page to react to the filled controls, and fails if one has lost its value. If a value was only
    /// reformatted, its remark is replaced.
    pub async fn review(&self, filled: &mut [(Subject, Remark)]) -> Result<()> {
        let mut by_world: Vec<(World, Vec<&mut (Subject, Remark)>)> = Vec::new();
        for control in filled {
            match by_world.iter_mut().find(|(world, _)| *world == control.0.element.world) {
                Some((_, controls)) => controls.push(control),
                None => by_world.push((control.0.element.world.clone(), vec![control])),
            }
        }
        let mut faults = Vec::new();
        for (world, controls) in by_world {
            self.tab.note_aim(Some(&world));
            let keys: Vec<_> = controls.iter().map(|(subject, _)| subject.key()).collect();
            let changes = world.call::<Vec<Option<Verdict>>>("act/leaving.review", (keys,));
            let changes = self.perform(self.unless_leaving(&world, changes)).await?.unwrap_or_default();
            for ((subject, remark), change) in controls.into_iter().zip(changes) {
                let Some(verdict) = change else { continue };
                let held = if verdict.is_empty { "is empty".into() } else { format!("holds {}", verdict.shown) };
                match judge(subject, Some(verdict)) {
                    Ok(newer) => *remark = newer,
                    Err(_) => faults.push(format!("{} {held}", subject.name)),
                }
            }
        }
        if faults.is_empty() {
            return Ok(());
        }
        let faults = faults.join(", and ");
        Err(Failure::act_failed(format!(
            "{faults}: the page changed that after it was set and left (any other fields are set)"
        )))
    }

    /// Whether the page has taken back what `toggle` did.
    pub async fn is_undone(&self, subject: &Subject, wanted: bool) -> bool {
        self.perform(subject.call("act/choice.isUndone", json!([subject.key(), wanted]))).await.unwrap_or(false)
    }

    /// Checks the toggle if `value` is `true` or `1`, and unchecks it otherwise.
    pub async fn toggle(&self, subject: &Subject, value: &str) -> Result<Remark> {
        let wanted = matches!(value, "true" | "1");
        let (world, args) = (&subject.element.world, json!([subject.key(), wanted]));
        // A toggle that starts out mixed may need two clicks.
        let clicks: u8 = self.perform(subject.call("act/choice.clicksAllowed", args.clone())).await?;
        for _ in 0..clicks {
            self.click(subject, &ClickOptions::default()).await?;
            let settled =
                self.perform(self.unless_leaving(world, world.call("act/choice.waitForToggle", &args))).await?;
            if settled != Some(false) {
                return Ok(Remark::default());
            }
        }
        if clicks == 0 {
            return Ok(Remark::default());
        }
        let state = if wanted { "checked" } else { "unchecked" };
        Err(subject.failure(format!("was clicked, but did not become {state}")).advice("take a snapshot to see why"))
    }
}
