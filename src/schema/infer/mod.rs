//! Inferring a schema from values.
//!
//! A [`Shape`] gathers what the values hold, `names` decides which objects are maps, and the shape
//! is then written as draft-07. All numbers are `number`, so that a later fraction still fits.

mod names;
mod shape;

use crate::json::Type;
use crate::json::write::quoted;
use crate::schema::Types;
pub(crate) use shape::Shape;
use shape::{DEPTH, Object, Pooled};

/// The most places that a schema describes. It is made shallower until that holds.
const PLACES: usize = 20_000;

/// How a place of several types is written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mixed {
    /// With `anyOf`, which gives its objects and arrays sheets in a bank.
    Branches,
    /// With a list in `type`, which gives them tables under the place's own name in an export.
    Listed,
}

fn type_keyword(types: Types) -> String {
    let names: Vec<_> =
        Type::ALL.into_iter().filter(|&it| types.has(it)).map(|it| quoted(it.name())).collect();
    if names.len() == 1 {
        format!("\"type\":{}", names[0])
    } else {
        format!("\"type\":[{}]", names.join(","))
    }
}

impl Shape {
    fn settle(&mut self, is_root: bool) {
        self.elements.iter_mut().for_each(|it| it.settle(false));
        if let Some(object) = &mut self.object {
            object.settle(is_root);
            object.members.iter_mut().for_each(|(_, shape)| shape.settle(false));
            object.rest.settle(false);
        }
    }

    fn places(&self, depth: usize) -> usize {
        let members =
            self.object.iter().flat_map(|it| it.members.iter().map(|it| &it.1).chain([&it.rest]));
        let below = members.chain(self.elements.as_deref()).filter(|it| depth > 0 && it.count > 0);
        1 + below.map(|it| it.places(depth - 1)).sum::<usize>()
    }

    /// Schemas that all the values pass, each less deep than the one before. The first that can be
    /// laid out within the limits is the one to use; the last always can.
    pub(crate) fn schemas(mut self, title: &str, mixed: Mixed) -> impl Iterator<Item = String> {
        self.settle(true);
        let title = quoted(&title.replace(char::is_control, " "));
        let deepest = (0..=DEPTH).rfind(|&depth| self.places(depth) <= PLACES).unwrap_or(0);
        std::iter::successors(Some(deepest), |&depth| (depth > 0).then_some(depth / 2)).map(
            move |depth| {
                let head = [
                    "\"$schema\":\"http://json-schema.org/draft-07/schema#\"".into(),
                    format!("\"title\":{title}"),
                ];
                format!("{{{}}}", [&head[..], &self.keywords(depth, mixed)].concat().join(","))
            },
        )
    }

    fn schema(&self, depth: usize, mixed: Mixed) -> String {
        format!("{{{}}}", self.keywords(depth, mixed).join(","))
    }

    fn keywords(&self, depth: usize, mixed: Mixed) -> Vec<String> {
        if self.count == 0 || (depth == 0 && self.has_container()) {
            return Vec::new();
        }
        let of_objects =
            self.object.as_ref().map(|it| it.keywords(depth - 1, mixed)).unwrap_or_default();
        let of_arrays = Vec::from_iter(
            self.elements.as_ref().map(|it| format!("\"items\":{}", it.schema(depth - 1, mixed))),
        );
        if mixed == Mixed::Listed || self.types.count() == 1 || !self.has_container() {
            return [vec![type_keyword(self.types)], of_objects, of_arrays].concat();
        }
        let scalars = self.types & Types::SCALARS;
        let branches = [
            ("object", Types::of(Type::Object), of_objects),
            ("array", Types::of(Type::Array), of_arrays),
            ("value", scalars, Vec::new()),
        ];
        let branches = branches.into_iter().filter(|it| it.1 & self.types != Types::NONE).map(
            |(title, types, keywords)| {
                format!(
                    "{{{}}}",
                    [vec![format!("\"title\":\"{title}\""), type_keyword(types)], keywords]
                        .concat()
                        .join(",")
                )
            },
        );
        vec![format!("\"anyOf\":[{}]", branches.collect::<Vec<_>>().join(","))]
    }
}

impl Object {
    fn keywords(&self, depth: usize, mixed: Mixed) -> Vec<String> {
        let is_required = |it: &Shape| it.count == self.count && it.types.count() == 1;
        let mut required: Vec<_> = self
            .members
            .iter()
            .filter(|it| is_required(&it.1))
            .map(|it| quoted(it.0.as_str()))
            .collect();
        required.sort_unstable();
        let properties: Vec<_> = self
            .members
            .iter()
            .map(|(name, shape)| {
                format!("{}:{}", quoted(name.as_str()), shape.schema(depth, mixed))
            })
            .collect();
        let is_map = (self.is_map || self.pooled != Pooled::None) && self.rest.count > 0;
        let keywords = [
            (!required.is_empty()).then(|| format!("\"required\":[{}]", required.join(","))),
            (!properties.is_empty())
                .then(|| format!("\"properties\":{{{}}}", properties.join(","))),
            is_map.then(|| format!("\"additionalProperties\":{}", self.rest.schema(depth, mixed))),
        ];
        keywords.into_iter().flatten().collect()
    }
}
