//! The only place where input is retried, and only if the page's guard script says that none of it arrived.

use futures_util::stream::{FuturesUnordered, StreamExt};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::InputDriver;
use super::driver::Guards;
use crate::api::failure::Facts;
use crate::api::{Failure, Result};
use crate::page::World;
use crate::page::script::refusal::Refusal;

/// What happened to some input, as `js/act/guard.js` reports it. The field is private, so only this module can read it,
/// and only a guard can create one that allows a retry.
#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct Receipt<T>(InputOutcome<T>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum InputOutcome<T> {
    Heard(T),
    /// None of it got to the page. The reason completes "e12 ...".
    Withheld(Refusal),
    Unheard,
    /// The input made the page navigate or close, so the guard cannot report.
    #[serde(skip)]
    Left,
}

impl<T> Receipt<T> {
    pub fn heard(result: T) -> Self {
        Self(InputOutcome::Heard(result))
    }

    pub fn or_left(receipt: Option<Self>) -> Self {
        receipt.unwrap_or(Self(InputOutcome::Left))
    }
}

fn unheard(name: &str) -> Failure {
    Failure::act_failed(format!(
        "{name}: the page heard none of the input, and it was not sent again: a prompt of the browser's own, or a \
         frame, may have taken it"
    ))
    .advice("take a snapshot, and reload the page if this goes on")
    .with_facts(Facts::InputUnheard)
}

impl InputDriver<'_> {
    /// Calls `attempt` until the page gets the input for `name`. Its argument says whether this is a retry. `None` if
    /// the input made the page navigate or close.
    pub(super) async fn once<T, F: Future<Output = Result<Receipt<T>>>>(
        &self,
        name: &str,
        world: &World,
        guards: &Guards,
        attempt: impl Fn(bool) -> F,
    ) -> Result<Option<T>> {
        let mut is_repeat = false;
        loop {
            let why = match Box::pin(attempt(is_repeat)).await?.0 {
                InputOutcome::Heard(result) => return Ok(Some(result)),
                InputOutcome::Left => return Ok(None),
                InputOutcome::Withheld(why) => why,
                InputOutcome::Unheard if was_caught_elsewhere(guards, world).await => {
                    Refusal::new("loses its input to another frame")
                }
                InputOutcome::Unheard => return Err(unheard(name)),
            };
            self.note_obstacle(name, &why);
            world.call::<()>("act/motion.nextFrame", ()).await?;
            is_repeat = true;
        }
    }

    /// Asks a script for the receipt of the input that was just delivered.
    pub(super) async fn receipt<T: DeserializeOwned + 'static>(
        &self,
        world: &World,
        function: &str,
        args: Value,
    ) -> Result<Receipt<T>> {
        self.unless_leaving(world, world.call(function, args)).await.map(Receipt::or_left)
    }
}

/// Whether the guard of another frame swallowed what was meant for `world`.
async fn was_caught_elsewhere(guards: &Guards, world: &World) -> bool {
    let others = guards.worlds().into_iter().filter(|other| other != world);
    let mut answers: FuturesUnordered<_> = others.map(|other| other.call("act/guard.hasBlockedInput", ())).collect();
    while let Some(answer) = answers.next().await {
        if answer == Ok(true) {
            return true;
        }
    }
    false
}
