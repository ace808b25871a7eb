//! Telling an object whose names are data from one whose names are fields.

use super::shape::{Object, Pooled, Shape};
use crate::json::Type;
use crate::schema::Types;

/// Whether a name is plainly data: a number, a date, a hash, an address.
pub(super) fn is_data(name: &str) -> bool {
    let digits = name.bytes().filter(u8::is_ascii_digit).count();
    let has_only = |others: &str| name.chars().all(|it| it.is_ascii_digit() || others.contains(it));
    (digits > 0 && has_only("-+.:/ ") && !name.starts_with(['+', '-']))
        || (digits >= 6 && has_only("-+.:/_ TZ"))
        || (digits > 1 && name.len() >= 12 && has_only("abcdefABCDEF-"))
        || name.contains("://")
        || name.split_once('@').is_some_and(|(user, host)| !user.is_empty() && host.contains('.'))
}

/// Whether it could be an id, such as `user_17` or `U024BE7`; or a field, such as `address2`.
fn is_numbered(name: &str) -> bool {
    is_data(name) || name.bytes().any(|byte| byte.is_ascii_digit())
}

/// Whether the objects of `members` mostly have the same names, as the entries of a map do.
fn are_alike(members: &[&Shape]) -> bool {
    let objects: Vec<_> = members.iter().filter_map(|it| it.object.as_ref()).collect();
    let names = objects.iter().flat_map(|it| &it.members).map(|(name, _)| name.as_str());
    objects.len() == members.len()
        && names.clone().collect::<foldhash::HashSet<_>>().len() * members.len()
            <= 3 * names.count()
}

impl Object {
    /// Pools the members whose names are data, once all the values have been seen.
    pub(super) fn settle(&mut self) {
        self.pool(Pooled::None);
        let (objects, all) = (self.count, self.members.len());
        let those = |is: fn(&str) -> bool| {
            self.members.iter().filter(|it| is(it.0.as_str())).map(|it| &it.1).collect::<Vec<_>>()
        };
        // In what share of the objects one of these names occurs, on average.
        let presence = |shapes: &[&Shape]| {
            shapes.iter().map(|it| it.count).sum::<u64>() as f64
                / (shapes.len() as u64 * objects).max(1) as f64
        };
        let (data, numbered, any) = (those(is_data), those(is_numbered), those(|_| true));
        let types = numbered.iter().fold(Types::of(Type::Null), |types, it| types | it.types);
        let is_keyed = match numbered.len() {
            count @ 3.. if are_alike(&numbered) => {
                count >= 20 || presence(&numbered) <= 0.5 || (count >= 5 && count == all)
            }
            count => count >= 12 && presence(&numbered) <= 0.34 && types.count() <= 2,
        };
        let is_sparse =
            (all >= 200 && presence(&any) < 0.1) || (all >= 100 && presence(&any) < 0.04);
        let are_entries = (all >= 100 || (all >= 20 && presence(&any) <= 0.25)) && are_alike(&any);
        let is_pooled: fn(&str) -> bool = match () {
            _ if are_entries => |_| true,
            _ if is_keyed && numbered.len() * 2 > all => is_numbered,
            _ if data.len() * 2 > all || data.len() >= 12 => is_data,
            _ if is_sparse => |_| false,
            _ => return,
        };
        self.pool_where(|name, _| is_pooled(name));
        // A field that most objects have stays one, unless names had to be pooled on the way.
        let is_map = self.members.len() * 5 <= all && !is_sparse;
        self.pool_where(|_, shape| {
            (is_sparse && shape.count * 10 < objects) || (is_map && shape.count * 2 < objects)
        });
        self.is_map = true;
    }
}
