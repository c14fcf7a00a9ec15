//! Picks keys out of the bytes of an SQLite database that another process has locked.

/// Gives `found` each blob that starts with `prefix` in an index of one column. Deleted keys may be among them, and so
/// may other bytes that look like one.
pub fn blobs_in_index(file: &[u8], prefix: &[u8], found: &mut dyn FnMut(&[u8])) {
    for start in (0..file.len()).filter(|start| file[*start..].starts_with(prefix)) {
        // An entry's header has its own length, the blob's type in one or two bytes, and the type of the row's id.
        let blob_type = match file[..start] {
            [.., 3, short @ ..0x80, ..=9] => usize::from(short),
            [.., 4, high @ 0x80..=0xff, low, ..=9] => usize::from(high & 0x7f) << 7 | usize::from(low),
            _ => continue,
        };
        if blob_type >= 12 && blob_type % 2 == 0 {
            file[start..].get(..(blob_type - 12) / 2).map(&mut *found);
        }
    }
}
