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
pub(super) fn is_numbered(name: &str) -> bool {
    is_data(name) || name.bytes().any(|byte| byte.is_ascii_digit())
}

/// The one type of these members, null aside.
fn one_type(members: &[&Shape]) -> Option<Type> {
    let types = members.iter().fold(Types::NONE, |types, it| types | it.types);
    let mut others = Type::ALL.into_iter().filter(|&it| it != Type::Null && types.has(it));
    others.next().filter(|_| others.next().is_none())
}

/// Whether `members` are objects that mostly have the same names, as the entries of a map do.
fn are_alike(members: &[&Shape]) -> bool {
    let objects: Vec<_> = members.iter().filter_map(|it| it.object.as_ref()).collect();
    let names = objects.iter().flat_map(|it| &it.members).map(|(name, _)| name.as_str());
    let distinct = names.clone().collect::<foldhash::HashSet<_>>().len();
    one_type(members) == Some(Type::Object) && distinct * objects.len() <= 2 * names.count()
}

/// Whether nearly each of `members` would get a sheet of its own.
fn are_containers(members: &[&Shape]) -> bool {
    members.iter().filter(|it| it.has_container()).count() * 10 >= members.len() * 9
}

impl Object {
    /// Pools the members whose names are data, once all the values have been seen.
    pub(super) fn settle(&mut self, is_root: bool) {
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
        let is_keyed = match numbered.len() {
            20.. if are_containers(&numbered) => true,
            count @ 3.. if are_alike(&numbered) => {
                presence(&numbered) <= 0.5 || (count >= 5 && count == all)
            }
            // A wide row has the same names each time, which a lone object cannot show.
            50.. if objects == 1 && !is_root => one_type(&numbered).is_some(),
            count => count >= 12 && presence(&numbered) <= 0.34 && one_type(&numbered).is_some(),
        };
        let is_sparse =
            (all >= 200 && presence(&any) < 0.1) || (all >= 100 && presence(&any) < 0.04);
        let are_entries =
            (all >= 100 && are_containers(&any) && (!is_root || one_type(&any).is_some()))
                || (all >= 16 && are_alike(&any));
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
