//! The bubbles of one conversation, in their order, from wherever its generation keeps them.

use super::super::tables::{self, BUBBLE, ORDER, VALUES};
use super::super::{Bubble, BubbleHeader, Composer, ToolData, proto};
use super::bubbles::{self, Bubbles, Spawn};
use super::editor::value;
use super::graph::{self, Blobs};
use super::{filled, inner};
use crate::container::json::{Document, Json, List, Map};
use crate::container::sqlite::Database;
use crate::formats::support::{ChatNo, Sink};
use crate::model::{Cost, Diagnostic, Message, Result, Role, Timestamp, Tokens, Usage, UsageScope};
use base64::Engine;
use std::collections::{HashMap, HashSet};

/// How many bubbles are copied out at once.
const PAGE: usize = 16;

pub(super) fn conversation(
    database: &Database,
    id: &str,
    composer: Option<Composer<'_>>,
    chat: ChatNo,
    out: &mut Sink<'_>,
) -> Result<Vec<Spawn>> {
    let mut bubbles = Bubbles::new(database, id, chat);
    let capabilities = List::each(composer.and_then(Composer::capabilities));
    let tools = capabilities.filter(|it| it.kind() == Some(15));
    let tools = tools.filter_map(|it| inner(it.data()?.bubble_data_map()?)).next();
    let tools = tools.as_ref().and_then(|it| it.root().expect("`bubbleDataMap`"));
    match composer.and_then(Composer::conversation).filter(|bubbles| !bubbles.is_empty()) {
        Some(list) => inline(Some(list), tools, &mut bubbles, out)?,
        None => split(composer, tools, &mut bubbles, out)?,
    }
    let spawns = bubbles.finish(out)?;
    let spend = composer.and_then(Composer::usage_data).into_iter().flat_map(Map::iter);
    let usage = spend.filter_map(|(model, spend)| {
        let costs = vec![Cost::usd(spend.cost_in_cents()? / 100.0)];
        let usage = Usage::new(UsageScope::Run, Tokens { costs, ..Tokens::default() });
        Some(Usage { model: Some(model.into()), ..usage })
    });
    let usage: Vec<_> = usage.collect();
    if !usage.is_empty() {
        out.message(
            chat,
            Message { usage, ..Message::new(Role::System, format!("{id}/cost"), None) },
        )?;
    }
    Ok(spawns)
}

type Tools<'a> = Option<Map<'a, ToolData<'a>>>;

pub(super) fn inline(
    list: Option<List<'_, Bubble<'_>>>,
    tools: Tools<'_>,
    bubbles: &mut Bubbles<'_>,
    out: &mut Sink<'_>,
) -> Result<()> {
    for (number, bubble) in (1..).zip(List::each(list)) {
        let id = filled(bubble.bubble_id().or_else(|| bubble.id()));
        let id = id.unwrap_or_else(|| number.to_string());
        bubbles.add(&id, bubble, tools.and_then(|tools| tools.get(&id)), out)?;
    }
    Ok(())
}

/// The bubbles in their own rows. Those that the order no longer names were rewound.
fn split(
    composer: Option<Composer<'_>>,
    tools: Tools<'_>,
    bubbles: &mut Bubbles<'_>,
    out: &mut Sink<'_>,
) -> Result<()> {
    let (database, prefix) = (bubbles.database, format!("{BUBBLE}{}:", bubbles.conversation));
    let mut order = order(composer, bubbles, out)?;
    let stored = tables::keys(database, &prefix)?;
    if stored.is_empty()
        && let Some(state) = composer.and_then(Composer::conversation_state)
        && let Some(state) = state.undecoded().strip_prefix(b"~")
        && let Ok(state) = base64::engine::general_purpose::STANDARD.decode(state)
        && let blobs = Blobs::of_editor(database)
        && let Some(root) = blobs.decode::<proto::Root>(&state, out)
        && !root.messages.is_empty()
    {
        return graph::read(blobs, root, bubbles.chat(), None, out).map(drop);
    }
    let mut others = unnamed(database, &prefix, stored, &mut order).into_iter().peekable();
    // With the order lost, the times are all that is left to go by.
    let has_order = |it: Composer<'_>| it.headers().is_some() || it.conversation().is_some();
    let is_rewound = composer.is_some_and(has_order) || !order.is_empty();
    let mut add_others = |until: Option<_>, bubbles: &mut Bubbles<'_>, out: &mut Sink<'_>| {
        let is_due = |time| until.is_none_or(|until| Option::is_some_and(time, |it| it < until));
        while let Some((_, id)) = others.next_if(|(time, _)| is_due(*time)) {
            bubbles.set_superseded(is_rewound, out)?;
            if let Some(mut row) = tables::row(database, &VALUES, &format!("{prefix}{id}"))? {
                out.cell::<Bubble, _>(&mut row, "value", |out, it| {
                    bubbles.add(&id, it, None, out)
                })?;
            }
        }
        bubbles.set_superseded(false, out)
    };
    let mut count = 0;
    for page in order.chunks(PAGE) {
        let fetch =
            |(id, _): &(String, _)| tables::row(database, &VALUES, &format!("{prefix}{id}"));
        let rows: Vec<_> = database.snapshot(|| page.iter().map(fetch).collect())?;
        for ((id, is_shown), row) in page.iter().zip(rows) {
            let Some(mut row) = row else {
                count += u64::from(*is_shown);
                continue;
            };
            out.cell::<Bubble, _>(&mut row, "value", |out, bubble| {
                if let Some(time) = bubbles::time(bubble).filter(|_| bubbles::is_prompt(bubble)) {
                    add_others(Some(time), bubbles, out)?;
                }
                bubbles.add(id, bubble, tools.and_then(|tools| tools.get(id)), out)
            })?;
        }
    }
    out.report((count > 0).then(|| Diagnostic { count, ..tables::missing(database, "a bubble") }));
    add_others(None, bubbles, out)
}

/// The `stored` bubbles that the order does not name, oldest first. One that it names by the id
/// inside the row takes that place instead.
fn unnamed(
    database: &Database,
    prefix: &str,
    stored: Vec<String>,
    order: &mut [(String, bool)],
) -> Vec<(Option<Timestamp>, String)> {
    let mut places: HashMap<_, _> = order.iter().map(|(id, _)| id.clone()).zip(0..).collect();
    let rest: Vec<_> = stored.into_iter().filter(|id| places.remove(id).is_none()).collect();
    let mut others = Vec::new();
    for id in rest {
        let document = tables::peek(database, &VALUES, &format!("{prefix}{id}"));
        let bubble = document.as_ref().map(|it| Bubble::from(it.root()));
        match bubble.and_then(|it| places.remove(&*it.bubble_id()?)) {
            Some(place) => order[place].0 = id,
            None => others.push((bubble.and_then(bubbles::time), id)),
        }
    }
    others.sort();
    others
}

/// The ids of the bubbles, each once, and whether the editor shows it.
fn order(
    composer: Option<Composer<'_>>,
    bubbles: &Bubbles<'_>,
    out: &mut Sink<'_>,
) -> Result<Vec<(String, bool)>> {
    let (mut order, mut seen) = (Vec::new(), HashSet::new());
    let mut add = |headers: Option<List<'_, BubbleHeader<'_>>>| {
        for header in List::each(headers) {
            let is_shown = header.grouping().and_then(|it| it.is_renderable()) != Some(false);
            let id = header.bubble_id().map(String::from).filter(|id| seen.insert(id.clone()));
            order.extend(id.map(|id| (id, is_shown)));
        }
    };
    let prefix = format!("{ORDER}{}:", bubbles.conversation);
    for chunk in tables::keys(bubbles.database, &prefix)? {
        let document = value(bubbles.database, &format!("{prefix}{chunk}"), out)?;
        let headers = document.as_ref().map(Document::root);
        add(headers.and_then(|json| json.expect("the order of bubbles")));
        out.report(headers.into_iter().flat_map(Json::take_notes));
    }
    add(composer.and_then(Composer::headers));
    Ok(order)
}
