use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

/// The detector is slow, and sure of its answer long before this many bytes.
const SAMPLE_BYTES: usize = 64 * 1024;

/// The encoding of `bytes`, which may be the start of something longer.
pub fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    if let Some((marked, _)) = Encoding::for_bom(bytes) {
        return marked;
    }
    if Encoding::utf8_valid_up_to(bytes) == bytes.len() {
        return UTF_8;
    }
    let start = Encoding::ascii_valid_up_to(bytes).saturating_sub(16);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[start..bytes.len().min(start + SAMPLE_BYTES)], false);
    detector.guess(None, Utf8Detection::Allow)
}

/// Text from bytes in any usual encoding, without a byte order mark.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_of(bytes).decode(bytes).0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_encodings_give_the_same_text() {
        let text = "name: 差旅标准\n住宿费用按城市等级报销，超出部分自理。\n";
        let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(decode(text.as_bytes()), text);
        assert_eq!(decode(format!("\u{feff}{text}").as_bytes()), text);
        assert_eq!(decode(&utf16), text);
        assert_eq!(decode(&encoding_rs::GBK.encode(text).0), text);
        assert_eq!(decode(b"caf\xe9 cr\xe8me"), "café crème");
    }
}
