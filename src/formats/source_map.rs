//! Finds where a place in a built script came from.

use sourcemap::DecodedMap;
use url::Url;

use crate::api::SourceLocation;

/// Each place is a line and a column. `base` is the address to which the map's sources are relative.
pub fn originals(map: &[u8], base: &str, places: &[(u32, u32)]) -> Option<Vec<Option<SourceLocation>>> {
    let (map, base) = (sourcemap::decode_slice(map).ok()?, Url::parse(base).ok());
    let original = |&(line, column): &(u32, u32)| {
        let token = map.lookup_token(line, column)?;
        // The nearest token may be on an earlier line, and then says nothing of this one.
        if token.get_dst_line() != line - first_line_of_section(&map, line, column) {
            return None;
        }
        let source = token.get_source()?;
        let url = base.as_ref().and_then(|base| base.join(source).ok()).map_or_else(|| source.into(), String::from);
        Some(SourceLocation {
            url,
            line_number: token.get_src_line().into(),
            column_number: token.get_src_col().into(),
        })
    };
    Some(places.iter().map(original).collect())
}

fn first_line_of_section(map: &DecodedMap, line: u32, column: u32) -> u32 {
    let DecodedMap::Index(index) = map else { return 0 };
    let starts = index.sections().map(|section| section.get_offset());
    starts.filter(|start| *start <= (line, column)).last().map_or(0, |(line, _)| line)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAP: &str = r#"{"version":3,"sourceRoot":"../src","sources":["a.ts"],"names":[],"mappings":"AAIE,KACA"}"#;

    fn found(map: &str, places: &[(u32, u32)]) -> Vec<Option<String>> {
        let originals = originals(map.as_bytes(), "http://a.example/out/a.js.map", places).unwrap();
        originals.into_iter().map(|it| it.map(|it| it.to_string())).collect()
    }

    #[test]
    fn a_place_is_found_only_on_a_line_that_the_map_covers() {
        let [first, second] = [5, 6].map(|line| Some(format!("http://a.example/src/a.ts:{line}:3")));
        assert_eq!(found(MAP, &[(0, 4), (0, 9), (1, 0)]), [first, second.clone(), None]);
        let index = format!(r#"{{"version":3,"sections":[{{"offset":{{"line":7,"column":0}},"map":{MAP}}}]}}"#);
        assert_eq!(found(&index, &[(2, 0), (7, 5), (8, 5)]), [None, second, None]);
        assert_eq!(originals(b"<html>", "", &[]), None);
    }
}
