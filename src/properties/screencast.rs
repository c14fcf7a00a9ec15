//! A frame gives back its header and image, and one that is cut inside its header gives nothing.

use crate::formats::framing::screencast::{FrameHeader, decode, encode};

pub const EXAMPLES: &[&[u8]] = &[
    b"\0\0\0\x46{\"url\":\"\",\"cssWidth\":8,\"cssHeight\":6,\"scrollX\":0,\"scrollY\":0.5,\"ts\":1}\xff\xd8\xff\xd9",
    b"\xff\xff\xff\xffhttp://a/\"\\\xc3\xa9",
];

pub fn check(input: &[u8]) {
    if let Some((header, jpeg)) = decode(input) {
        assert!(input.ends_with(jpeg));
        let again = encode(&header, jpeg).unwrap();
        assert_eq!(decode(&again).map(|(header, jpeg)| (header.url, jpeg)), Some((header.url, jpeg)));
    }
    let (url, jpeg) = input.split_at(input.len() / 2);
    // Quarters, because JSON readers need not restore every float to its last bit.
    let number = |at: usize| f64::from(input.get(at).map_or(0, |&byte| byte.cast_signed())) * 1000.25;
    let [css_width, css_height, scroll_x, scroll_y, ts] = [0, 1, 2, 3, 4].map(number);
    let header =
        FrameHeader { url: String::from_utf8_lossy(url).into(), css_width, css_height, scroll_x, scroll_y, ts };
    let frame = encode(&header, jpeg).unwrap();
    let image_at = frame.len() - jpeg.len();
    assert_eq!(frame[..4], u32::try_from(image_at - 4).unwrap().to_be_bytes());
    assert_eq!(decode(&frame), Some((header, jpeg)));
    for cut in [input.len() % image_at, image_at - 1] {
        assert_eq!(decode(&frame[..cut]), None);
    }
}
