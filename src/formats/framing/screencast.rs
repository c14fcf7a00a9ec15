//! A screencast frame on the wire: a big-endian `u32` N, then N bytes of JSON, then a JPEG.

use serde::{Deserialize, Serialize};

/// Where in which page the image was taken. Lengths are CSS pixels, and `ts` is Unix seconds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FrameHeader {
    pub url: String,
    pub css_width: f64,
    pub css_height: f64,
    pub scroll_x: f64,
    pub scroll_y: f64,
    pub ts: f64,
}

/// `None` if the header is too long for its length field.
pub fn encode(header: &impl Serialize, jpeg: &[u8]) -> Option<Vec<u8>> {
    let json = serde_json::to_vec(header).ok()?;
    let length = u32::try_from(json.len()).ok()?;
    Some([&length.to_be_bytes(), json.as_slice(), jpeg].concat())
}

/// Only tests decode a frame. tabhand itself only writes them.
#[cfg(any(test, fuzzing))]
pub fn decode(frame: &[u8]) -> Option<(FrameHeader, &[u8])> {
    let (length, rest) = frame.split_first_chunk()?;
    let (json, jpeg) = rest.split_at_checked(u32::from_be_bytes(*length) as usize)?;
    Some((serde_json::from_slice(json).ok()?, jpeg))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_length_is_big_endian_and_counts_bytes() {
        let frame = encode(&FrameHeader { url: "é".repeat(100), ..Default::default() }, b"\xff\xd8").unwrap();
        assert_eq!(frame[..3], [0, 0, 1]);
        assert_eq!(frame[4 + 256 + usize::from(frame[3])..], *b"\xff\xd8");
    }
}
