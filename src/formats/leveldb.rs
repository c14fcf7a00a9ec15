//! Finds keys in the files of a LevelDB database that another process has open, which no LevelDB library will do.
//!
//! A key that was later deleted is found too. A damaged or half-written file gives the keys before the damage.

const LOG_BLOCK: usize = 32 << 10;
const RECORD_HEADER: usize = 7;
/// A batch begins with its sequence number and its count.
const BATCH_HEADER: usize = 12;
const TABLE_FOOTER: usize = 48;
/// In a table, a key ends with its sequence number and its kind.
const KEY_TRAILER: usize = 8;
const LARGEST_BLOCK: usize = 64 << 20;

/// Gives `found` the rest of each key of a `.log` file that starts with `prefix`.
pub fn keys_in_log(file: &[u8], prefix: &[u8], found: &mut dyn FnMut(&[u8])) {
    let mut batch = Vec::new();
    for mut block in file.chunks(LOG_BLOCK) {
        while let Some((&[.., low, high, kind], rest)) = block.split_first_chunk::<RECORD_HEADER>() {
            let Some((piece, rest)) = rest.split_at_checked(u16::from_le_bytes([low, high]).into()) else { break };
            block = rest;
            // A record is a whole batch (1), or its first (2), a middle (3) or its last (4) piece.
            if kind <= 2 {
                batch.clear();
            }
            batch.extend_from_slice(piece);
            if kind == 1 || kind == 4 {
                keys_in_batch(&batch, prefix, found);
            }
        }
    }
}

fn keys_in_batch(batch: &[u8], prefix: &[u8], found: &mut dyn FnMut(&[u8])) -> Option<()> {
    let mut rest = batch.get(BATCH_HEADER..)?;
    loop {
        let is_put = *rest.split_off_first()? == 1;
        let key = counted(&mut rest)?;
        if is_put {
            counted(&mut rest)?;
            key.strip_prefix(prefix).map(&mut *found);
        }
    }
}

/// As `keys_in_log`, for an `.ldb` file.
pub fn keys_in_table(file: &[u8], prefix: &[u8], found: &mut dyn FnMut(&[u8])) -> Option<()> {
    let mut footer = file.get(file.len().checked_sub(TABLE_FOOTER)?..)?;
    let _place_of_filters = (number(&mut footer)?, number(&mut footer)?);
    walk(&block_at(file, footer)?, &mut |_, place| {
        walk(&block_at(file, place)?, &mut |key, _| {
            let key = &key[..key.len().checked_sub(KEY_TRAILER)?];
            // Keys are sorted, so the search ends at the first that lies beyond the prefix.
            key.strip_prefix(prefix).map(&mut *found).or((key < prefix).then_some(()))
        })
    })
}

fn block_at(file: &[u8], mut place: &[u8]) -> Option<Vec<u8>> {
    let (start, length) = (number(&mut place)?, number(&mut place)?);
    let (block, trailer) = file.get(start..)?.split_at_checked(length)?;
    if *trailer.first()? == 0 {
        return Some(block.to_vec());
    }
    snap::raw::decompress_len(block).ok().filter(|length| *length <= LARGEST_BLOCK)?;
    snap::raw::Decoder::new().decompress_vec(block).ok()
}

/// Takes a key and its value, and returns `None` to end the walk.
type Visit<'a> = &'a mut dyn FnMut(&[u8], &[u8]) -> Option<()>;

fn walk(block: &[u8], visit: Visit) -> Option<()> {
    let (rest, restarts) = block.split_last_chunk()?;
    let restarts_length = (u32::from_le_bytes(*restarts) as usize).checked_mul(4)?;
    let (mut rest, mut key) = (&rest[..rest.len().checked_sub(restarts_length)?], Vec::new());
    while !rest.is_empty() {
        let (shared, own, value) = (number(&mut rest)?, number(&mut rest)?, number(&mut rest)?);
        key.truncate(shared);
        key.extend_from_slice(rest.split_off(..own)?);
        visit(&key, rest.split_off(..value)?)?;
    }
    Some(())
}

fn counted<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = number(rest)?;
    rest.split_off(..length)
}

/// Seven bits a byte, the lowest first.
fn number(rest: &mut &[u8]) -> Option<usize> {
    let mut value = 0;
    for shift in (0..usize::BITS).step_by(7) {
        let byte = *rest.split_off_first()?;
        value |= usize::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_damaged_file_is_no_cause_to_panic(file in prop::collection::vec(prop_oneof![0..5u8, any::<u8>()], 0..300)) {
            keys_in_log(&file, b"", &mut |_| {});
            keys_in_table(&file, b"", &mut |_| {});
        }
    }
}
