//! Which actions an armed answer or upload is for. The others, such as typing and scrolling, only lead up to one.

use super::Engine;
use super::act::{Action, Mouse, MouseEvent, Type};
use crate::page::Aim;

/// `None` if the action presses nothing. A batch is one action, as nothing can be armed within it.
pub fn aim_of(action: &Action, engine: Option<Engine>) -> Option<Aim> {
    let actions = std::iter::once(action).chain(action.steps().into_iter().map(|step| &step.action));
    let aim = actions.filter_map(own_aim).max()?;
    Some(if engine == Some(Engine::Playwright) && aim == Aim::Known { Aim::Unknown } else { aim })
}

fn own_aim(action: &Action) -> Option<Aim> {
    match action {
        Action::Click(_) | Action::Select(_) | Action::Drag(_) | Action::Type(Type { submit: true, .. }) => {
            Some(Aim::Known)
        }
        Action::Press(_) | Action::ClickCoords(_) | Action::Mouse(Mouse { event: MouseEvent::Up, .. }) => {
            Some(Aim::Unknown)
        }
        Action::Evaluate(_) => Some(Aim::Scripted),
        _ => None,
    }
}
