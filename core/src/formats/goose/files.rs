//! The logs that older versions wrote.

use super::map::{Mapper, Stored};
use super::{LOG, Record, map};
use crate::formats::support::{MAIN, Place, Store, id_or_fallback};
use crate::model::Result;

pub(super) fn read(first: &Place, store: &mut Store<'_>) -> Result<()> {
    let input = store.cx.open(first)?;
    // The import goes by the file's name, which the person may have chosen.
    let named = first.path().and_then(|path| Some(path.file_stem()?.to_str()?.to_owned()));
    let told = || {
        store.cx.peek::<Record, _>(first, |record| match record {
            Record::Header(header) => Some(header.id().map(String::from)),
            Record::Message(_) => Some(None),
        })?
    };
    let id = id_or_fallback(named.or_else(told), &input)?;
    store.session(LOG, &id, |out| {
        let mut mapper = Mapper::new(MAIN);
        out.log::<Record, _>(
            &input,
            (),
            &mut mapper,
            |mapper, out, record, number| match record {
                Record::Header(header) if number == 1 => {
                    map::header(header, out);
                    mapper.account.open(header);
                    Ok(())
                }
                Record::Header(other) => {
                    other.json().note_unknown("record", "type");
                    Ok(())
                }
                Record::Message(message) => {
                    let stored = Stored {
                        json: message.json(),
                        id: message.id(),
                        position: number.to_string(),
                        time: message.created(),
                        content: message.content(),
                        metadata: message.metadata(),
                        reference: out.reference(message.json()),
                    };
                    mapper.message(stored, out)
                }
            },
        )?;
        mapper.end(&id, out).map(drop)
    })
}
