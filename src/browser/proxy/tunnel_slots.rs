//! Limits the number of tunnels of all browsers together. At the limit, a new tunnel evicts the idlest one.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

use tokio::sync::Notify;

use crate::os;
use crate::runtime::sync::Locked;

const MOST_TUNNELS: usize = 4096;

pub struct TunnelSlots {
    most: usize,
    table: Mutex<Table>,
}

#[derive(Default)]
struct Table {
    /// A counter that orders events without a clock.
    now: u64,
    taken: HashMap<u64, Activity>,
}

struct Activity {
    last_sender: Side,
    last_active: u64,
    evicted: Arc<Notify>,
}

/// Who sent data. The order matters: if the browser sent last it may be waiting for an answer, so it is evicted later.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Server,
    Browser,
}

pub struct Slot<'a> {
    slots: &'a TunnelSlots,
    number: u64,
    evicted: Arc<Notify>,
}

impl TunnelSlots {
    pub(super) fn new(most: usize) -> Self {
        Self { most, table: Mutex::default() }
    }

    /// A tunnel needs two file descriptors, and we leave a quarter of the limit for the daemon's other work.
    pub fn of_this_process() -> &'static Self {
        static SLOTS: LazyLock<TunnelSlots> =
            LazyLock::new(|| TunnelSlots::new(MOST_TUNNELS.min(os::open_file_limit() / 8 * 3)));
        &SLOTS
    }

    pub fn take(&self) -> Slot<'_> {
        let mut table = self.table.locked();
        if table.taken.len() >= self.most {
            let idlest =
                table.taken.iter().min_by_key(|(_, it)| (it.last_sender, it.last_active)).map(|(number, _)| *number);
            if let Some(activity) = idlest.and_then(|number| table.taken.remove(&number)) {
                activity.evicted.notify_one();
            }
        }
        table.now += 1;
        let (number, evicted) = (table.now, Arc::<Notify>::default());
        table
            .taken
            .insert(number, Activity { last_sender: Side::Browser, last_active: number, evicted: evicted.clone() });
        Slot { slots: self, number, evicted }
    }
}

impl Slot<'_> {
    pub fn note_data(&self, side: Side) {
        let Table { now, taken } = &mut *self.slots.table.locked();
        *now += 1;
        if let Some(activity) = taken.get_mut(&self.number) {
            (activity.last_sender, activity.last_active) = (side, *now);
        }
    }

    pub async fn evicted(&self) {
        self.evicted.notified().await;
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        self.slots.table.locked().taken.remove(&self.number);
    }
}
