//! Sorts things that name their parents, such as the sessions of subagents.

use crate::container::{HashedMap, hash};
use crate::model::{Chat, ChatParent};
use std::collections::HashMap;
use std::hash::Hash;

/// For each item, the last of its line of parents and how many steps lead there. Each parent is
/// asked for once. A circle is cut where it is first entered.
pub(crate) fn tops<K: Clone + Eq + Hash>(
    items: impl IntoIterator<Item = K>,
    mut parent: impl FnMut(&K) -> Option<K>,
) -> Vec<(K, usize)> {
    let mut known: HashMap<K, (K, usize)> = HashMap::new();
    let top_of = |item: K| {
        let (mut line, mut next) = (Vec::new(), Some(item.clone()));
        // Until the line is settled, each stands as its own top. That is what cuts a circle.
        while let Some(at) = next.take_if(|at| !known.contains_key(at)) {
            known.insert(at.clone(), (at.clone(), 0));
            next = parent(&at);
            line.push(at);
        }
        let mut above = next.as_ref().map(|at| known[at].clone());
        for at in line.into_iter().rev() {
            let own = match above {
                Some((top, depth)) if top != at => (top, depth + 1),
                _ => (at.clone(), 0),
            };
            above = Some(own.clone());
            known.insert(at, own);
        }
        known[&item].clone()
    };
    items.into_iter().map(top_of).collect()
}

/// Sorts items into trees, each with its root first and a child after its parent. `parent` gives
/// a position in `items`. A circle is cut at the first of its items.
pub(crate) fn families<T>(items: &[T], parent: impl Fn(&T) -> Option<usize>) -> Vec<Vec<&T>> {
    let (mut children, mut roots) = (vec![Vec::new(); items.len()], Vec::new());
    for (at, item) in items.iter().enumerate() {
        parent(item).and_then(|parent| children.get_mut(parent)).unwrap_or(&mut roots).push(at);
    }
    let mut left: Vec<_> = items.iter().map(Some).collect();
    let family = |root: usize| {
        let (mut family, mut next) = (Vec::new(), vec![root]);
        while let Some(at) = next.pop() {
            family.extend(left[at].take());
            next.extend(children[at].drain(..).rev());
        }
        (!family.is_empty()).then_some(family)
    };
    roots.into_iter().chain(0..items.len()).filter_map(family).collect()
}

/// One of a family.
pub(crate) struct Kin<'a> {
    pub id: &'a str,
    /// Absent for the first.
    pub parent: Option<&'a str>,
}

/// `families` for ids, each with its parent's. A parent for which `is_there` fails heads a family
/// all the same, at the place of its first child.
pub(crate) fn families_by_id<'a>(
    links: impl IntoIterator<Item = (&'a str, Option<&'a str>)>,
    is_there: impl Fn(&str) -> bool,
) -> Vec<Vec<Kin<'a>>> {
    let (mut all, mut positions) = (Vec::new(), HashMap::new());
    for (id, parent) in links {
        let gone = parent.filter(|parent| !is_there(parent)).map(|parent| (parent, None));
        for link in gone.into_iter().chain([(id, parent)]) {
            positions.entry(link.0).or_insert_with(|| {
                all.push(link);
                all.len() - 1
            });
        }
    }
    let kin = |(at, link): (usize, &(&'a str, Option<&'a str>))| Kin {
        id: link.0,
        parent: link.1.filter(|_| at > 0),
    };
    let found = families(&all, |(_, parent)| positions.get((*parent)?).copied());
    found.into_iter().map(|family| family.into_iter().enumerate().map(kin).collect()).collect()
}

/// Of chats whose parents lead in a circle, puts one under the main chat.
pub(crate) fn cut_circles(chats: &mut [Chat]) {
    if chats.len() < 2 {
        return;
    }
    let places: HashedMap<_> = chats.iter().map(|chat| hash(&chat.id)).zip(0..).collect();
    let parent = |chat: &Chat| places.get(&hash(&chat.parent.as_ref()?.chat_id)).copied();
    let tops = tops(0..chats.len(), |at: &usize| parent(&chats[*at]));
    for (chat, (_, depth)) in chats.iter_mut().zip(tops).skip(1) {
        if depth == 0 && parent(chat).is_some() {
            chat.parent = Some(ChatParent { chat_id: "main".to_owned(), ..Default::default() });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tops_end_chains_and_cut_circles() {
        // 0 -> 1 -> 2 -> 3 -> 1, 4 -> 4, 5 -> 6.
        let parents = [Some(1), Some(2), Some(3), Some(1), Some(4), Some(6), None];
        let found = tops(0..7, |at: &usize| parents[*at]);
        assert_eq!(found, [(1, 1), (1, 0), (1, 2), (1, 1), (4, 0), (6, 1), (6, 0)]);
        let chain = tops((0..=100_000).rev(), |at: &usize| at.checked_sub(1));
        assert_eq!((chain[0], chain[99_999]), ((0, 100_000), (0, 1)));
    }

    #[test]
    fn families_have_lost_parents_and_no_circles() {
        // `x` is gone, and `d` and `e` name each other.
        let links = [("d", "e"), ("b", "x"), ("a", ""), ("e", "d"), ("c", "b"), ("f", "x")];
        let links = links.map(|(id, parent)| (id, Some(parent).filter(|it| !it.is_empty())));
        let shown = |it: &Kin<'_>| format!("{}<{} ", it.id, it.parent.unwrap_or_default());
        let found = families_by_id(links, |id| id != "x");
        let found: Vec<String> = found.iter().map(|it| it.iter().map(shown).collect()).collect();
        assert_eq!(found, ["x< b<x c<b f<x ", "a< ", "d< e<d "]);
    }
}
