//! A task's entry in whichever index its agent keeps.

use super::HistoryItem;
use super::map::Counted;
use crate::container::{Input, sqlite::Table};
use crate::formats::support::{Context, Listed, Loader, file_name};
use crate::model::{Diagnostic, ErrorCode, Result, Timestamp};
use std::collections::HashMap;
use std::path::Path;

const EXTENSIONS: &[&str] =
    &["saoudrizwan.claude-dev", "RooVeterinaryInc.roo-cline", "kilocode.kilo-code"];
const STATE: Table = Table::new("ItemTable", &["key", "value"]).only_keys(EXTENSIONS);

#[derive(Clone, Default)]
pub(super) struct Item {
    pub time: Option<Timestamp>,
    pub cwd: Option<String>,
    pub model: Option<String>,
    pub parent: Option<String>,
    pub total: Counted,
}

#[derive(Default)]
struct Index {
    items: HashMap<String, Item>,
    faults: Vec<Diagnostic>,
}

/// The entry of a task folder. What is wrong with an index that lacks it goes to `faults`.
pub(super) fn item(folder: &Path, cx: &Context, faults: &mut Vec<Diagnostic>) -> Option<Item> {
    let own = Index::load(cx.companion(&folder.join("history_item.json")), None);
    faults.extend(own.faults);
    own.items.into_values().next().or_else(|| {
        let tasks = folder.parent().filter(|it| cx.companions && file_name(it) == "tasks")?;
        let base = tasks.parent()?;
        let mut look = |path: &Path, load: &dyn Fn(&Path) -> Index| {
            let index = cx.shared(path, || load(path));
            let item = index.items.get(file_name(folder)).cloned();
            faults.extend(index.faults.iter().filter(|_| item.is_none()).cloned());
            item
        };
        let file = |way| move |path: &Path| Index::load(cx.companion(path), Some(way));
        look(&base.join("state").join("taskHistory.json"), &file(""))
            .or_else(|| look(&tasks.join("_index.json"), &file("entries")))
            .or_else(|| look(base, &|base| Index::load(state(base, cx), Some("taskHistory"))))
    })
}

/// The extension's row in the editor's database. Its secrets are in other rows.
fn state(base: &Path, cx: &Context) -> Result<Option<Input>> {
    let database = base.with_file_name("state.vscdb");
    let key = EXTENSIONS.iter().find(|id| id.eq_ignore_ascii_case(file_name(base)));
    let Some(key) = key.filter(|_| cx.has_file(&database)) else { return Ok(None) };
    cx.database(&database)?.value(&STATE, key)
}

impl Index {
    /// `way` leads to the list of items. Without one, the document is an item.
    fn load(input: Result<Option<Input>>, way: Option<&'static str>) -> Self {
        let mut index = Self::default();
        match input.and_then(|input| input.map(|input| index.read(&input, way)).transpose()) {
            Err(error) if error.code() != ErrorCode::FeatureDisabled => {
                index.faults.push(Diagnostic::aside(&error));
            }
            _ => {}
        }
        index
    }

    fn read(&mut self, input: &Input, way: Option<&'static str>) -> Result<()> {
        let listed = Listed::open(&input.without_progress(), way.as_slice())?;
        let mut loader = Loader::new(&listed.input);
        match way {
            None => self.add(listed.head().into()),
            Some(way) => {
                for span in listed.spans(way) {
                    match loader.load(*span)? {
                        Ok(json) => self.add(json.into()),
                        Err(damage) => self.faults.push(damage),
                    }
                }
            }
        }
        self.faults.extend(listed.diagnostics());
        Ok(())
    }

    fn add(&mut self, item: HistoryItem<'_>) {
        let Some(id) = item.id() else { return };
        let entry = Item {
            time: item.ts(),
            cwd: item.cwd_on_task_initialization().or_else(|| item.workspace()).map(Into::into),
            model: item.model_id().filter(|id| !id.is_empty()).map(Into::into),
            parent: item.parent_task_id().filter(|it| !it.is_empty() && *it != id).map(Into::into),
            total: Counted::new(item.counters(), item.total_cost()),
        };
        self.items.insert(id.into(), entry);
    }
}
