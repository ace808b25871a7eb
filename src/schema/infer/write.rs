//! A shape written as a draft-07 schema. All numbers are `number`, so that a later fraction still fits.

use super::shape::{DEPTH, Object, Shape};
use crate::json::Type;
use crate::json::write::quoted;
use crate::schema::Types;
use crate::schema::saved::{ARRAY_BRANCH, OBJECT_BRANCH, SCALAR_BRANCH};

/// The most places that a schema describes. It is made shallower until that holds.
const PLACES: usize = 20_000;

impl Shape {
    /// Schemas that all the values pass, each less deep than the one before. The first that can be
    /// laid out within the limits is the one to use, and the last always can.
    pub(crate) fn schemas(mut self, title: &str) -> impl Iterator<Item = String> {
        self.settle(true);
        let title = title_keyword(&title.replace(char::is_control, " "));
        let deepest = (0..=DEPTH).rfind(|&depth| self.places(depth) <= PLACES).unwrap_or(0);
        let depths =
            std::iter::successors(Some(deepest), |&depth| (depth > 0).then_some(depth / 2));
        depths.map(move |depth| {
            let draft = r#""$schema":"http://json-schema.org/draft-07/schema#""#.into();
            braced([vec![draft, title.clone()], self.keywords(depth)].concat())
        })
    }

    /// How many places a schema of this `depth` describes.
    fn places(&self, depth: usize) -> usize {
        if depth == 0 {
            return 1;
        }
        let members = self
            .object
            .iter()
            .flat_map(|object| object.members.iter().map(|(_, shape)| shape).chain([&object.rest]));
        let below = members.chain(self.elements.as_deref()).filter(|shape| shape.count > 0);
        1 + below.map(|shape| shape.places(depth - 1)).sum::<usize>()
    }

    fn schema(&self, depth: usize) -> String {
        braced(self.keywords(depth))
    }

    fn keywords(&self, depth: usize) -> Vec<String> {
        if self.count == 0 || (depth == 0 && self.has_container()) {
            return Vec::new();
        }
        let of_objects = match &self.object {
            Some(object) => object.keywords(depth - 1),
            None => Vec::new(),
        };
        let of_arrays = match &self.elements {
            Some(elements) => vec![format!("\"items\":{}", elements.schema(depth - 1))],
            None => Vec::new(),
        };
        if self.types.count() == 1 || !self.has_container() {
            return [vec![type_keyword(self.types)], of_objects, of_arrays].concat();
        }
        // Only as branches do the objects and arrays of a place of several types get sheets.
        let mut branches = Vec::new();
        for (title, types, keywords) in [
            (OBJECT_BRANCH, Types::of(Type::Object), of_objects),
            (ARRAY_BRANCH, Types::of(Type::Array), of_arrays),
            (SCALAR_BRANCH, Types::SCALARS, Vec::new()),
        ] {
            let types = types & self.types;
            if types != Types::NONE {
                branches.push(braced(
                    [vec![title_keyword(title), type_keyword(types)], keywords].concat(),
                ));
            }
        }
        vec![format!("\"anyOf\":[{}]", branches.join(","))]
    }
}

impl Object {
    fn keywords(&self, depth: usize) -> Vec<String> {
        let mut required = Vec::new();
        let mut properties = Vec::new();
        for (name, shape) in &self.members {
            let name = quoted(name.as_str());
            properties.push(format!("{name}:{}", shape.schema(depth)));
            if shape.count == self.count && shape.types.count() == 1 {
                required.push(name);
            }
        }
        required.sort_unstable();
        let mut keywords = Vec::new();
        if !required.is_empty() {
            keywords.push(format!("\"required\":[{}]", required.join(",")));
        }
        if !properties.is_empty() {
            keywords.push(format!("\"properties\":{}", braced(properties)));
        }
        if self.is_map && self.rest.count > 0 {
            keywords.push(format!("\"additionalProperties\":{}", self.rest.schema(depth)));
        }
        keywords
    }
}

fn braced(members: Vec<String>) -> String {
    format!("{{{}}}", members.join(","))
}

fn title_keyword(title: &str) -> String {
    format!("\"title\":{}", quoted(title))
}

fn type_keyword(types: Types) -> String {
    let present = Type::ALL.into_iter().filter(|&one| types.has(one));
    let names: Vec<_> = present.map(|one| quoted(one.name())).collect();
    match names.as_slice() {
        [only] => format!("\"type\":{only}"),
        _ => format!("\"type\":[{}]", names.join(",")),
    }
}
