//! A region of the viewport, written as `X,Y,W,H`.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::api::Rect;

const FORM: &str = "must be four numbers, X,Y,W,H, such as 0,0,400,300";
/// No page is larger.
const FARTHEST: f64 = 1e8;

/// In CSS pixels from the viewport's corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clip(pub Rect);

impl FromStr for Clip {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers: Option<Vec<f64>> = text.split(',').map(|part| part.trim().parse().ok()).collect();
        let Some(&[x, y, width, height]) = numbers.as_deref() else { return Err(FORM.to_owned()) };
        if ![x, y, width, height].iter().all(|number| number.abs() <= FARTHEST) {
            return Err(format!("must have no number beyond {FARTHEST}"));
        }
        if width <= 0.0 || height <= 0.0 {
            return Err("must have a width and a height above 0".to_owned());
        }
        Ok(Self(Rect { x, y, width, height }))
    }
}

impl fmt::Display for Clip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Rect { x, y, width, height } = self.0;
        write!(f, "{x},{y},{width},{height}")
    }
}

impl Serialize for Clip {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// An element's `box` is taken as it is.
impl<'de> Deserialize<'de> for Clip {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = match Value::deserialize(deserializer)? {
            Value::String(text) => text,
            whole if whole.as_object().is_some_and(|sides| sides.len() == 4) => {
                ["x", "y", "width", "height"].map(|side| whole[side].to_string()).join(",")
            }
            _ => return Err(D::Error::custom(FORM)),
        };
        text.parse().map_err(D::Error::custom)
    }
}

impl JsonSchema for Clip {
    fn schema_name() -> Cow<'static, str> {
        "Clip".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "object"], "description": "`X,Y,W,H`, or `{x, y, width, height}`." })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_clip_is_four_numbers_or_a_box() {
        for given in [json!("-1.5, 2,30,40"), json!({ "height": 40, "x": -1.5, "y": 2, "width": 30 })] {
            assert_eq!(Clip::deserialize(given).unwrap().to_string(), "-1.5,2,30,40");
        }
        for text in ["", "1,2,3", "1,2,3,4,5", "1,2,3,x", "1,2,0,4", "1,2,3,-4", "NaN,2,3,4", "1,2,inf,4"] {
            assert!(text.parse::<Clip>().is_err(), "{text}");
        }
        assert!(Clip::deserialize(json!({ "x": 1, "y": 2, "w": 3, "h": 4 })).is_err());
    }
}
