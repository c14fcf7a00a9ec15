//! Reads a JPEG's size from its header.

/// Its width and height.
pub fn size(jpeg: &[u8]) -> Option<(u16, u16)> {
    let number_at = |at: usize| Some(u16::from_be_bytes([*jpeg.get(at)?, *jpeg.get(at + 1)?]));
    let mut segment = 2;
    // These markers start a frame.
    while !(0xffc0..=0xffc2).contains(&number_at(segment)?) {
        segment += 2 + usize::from(number_at(segment + 2)?);
    }
    Some((number_at(segment + 7)?, number_at(segment + 5)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_size_is_found_past_other_segments_and_not_in_a_cut_header() {
        let header = b"\xff\xd8\xff\xe0\0\x04\xff\xc0\xff\xc0\0\x11\x08\0\xc8\x01\x40";
        assert_eq!(size(header), Some((320, 200)));
        assert!((0..header.len()).all(|end| size(&header[..end]).is_none()));
    }
}
