//! Limits the number of tunnels of all browsers together. At the limit, a new tunnel evicts the idlest one.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

use tokio::sync::Notify;

use crate::host::sockets;
use crate::runtime::sync::Locked;

const MOST_SEATS: usize = 4096;

pub struct Seats {
    most: usize,
    table: Mutex<Table>,
}

#[derive(Default)]
struct Table {
    /// A counter that orders events without a clock.
    now: u64,
    taken: HashMap<u64, Sitter>,
}

struct Sitter {
    spoke_last: Side,
    heard_at: u64,
    evicted: Arc<Notify>,
}

/// Who sent data. The order matters: if the browser sent last it may be waiting for an answer, so it is evicted later.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Server,
    Browser,
}

pub struct Seat<'a> {
    seats: &'a Seats,
    number: u64,
    evicted: Arc<Notify>,
}

impl Seats {
    pub(super) fn new(most: usize) -> Self {
        Self { most, table: Mutex::default() }
    }

    /// A tunnel needs two file descriptors, and we leave a quarter of the limit for the daemon's other work.
    pub fn of_this_process() -> &'static Self {
        static SEATS: LazyLock<Seats> =
            LazyLock::new(|| Seats::new(MOST_SEATS.min(sockets::descriptor_limit() / 8 * 3)));
        &SEATS
    }

    pub fn take(&self) -> Seat<'_> {
        let mut table = self.table.locked();
        if table.taken.len() >= self.most {
            let idlest =
                table.taken.iter().min_by_key(|(_, it)| (it.spoke_last, it.heard_at)).map(|(number, _)| *number);
            if let Some(sitter) = idlest.and_then(|number| table.taken.remove(&number)) {
                sitter.evicted.notify_one();
            }
        }
        table.now += 1;
        let (number, evicted) = (table.now, Arc::<Notify>::default());
        table.taken.insert(number, Sitter { spoke_last: Side::Browser, heard_at: number, evicted: evicted.clone() });
        Seat { seats: self, number, evicted }
    }
}

impl Seat<'_> {
    pub fn heard(&self, side: Side) {
        let Table { now, taken } = &mut *self.seats.table.locked();
        *now += 1;
        if let Some(sitter) = taken.get_mut(&self.number) {
            (sitter.spoke_last, sitter.heard_at) = (side, *now);
        }
    }

    pub async fn lost(&self) {
        self.evicted.notified().await;
    }
}

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        self.seats.table.locked().taken.remove(&self.number);
    }
}
