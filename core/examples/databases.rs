//! Builds the fixture `x.db` from each `x.db.sql` that is given.

#[allow(dead_code)]
#[path = "../tests/common/sql.rs"]
mod sql;

fn main() -> std::io::Result<()> {
    for source in std::env::args_os().skip(1).map(std::path::PathBuf::from) {
        sql::build(&source.with_extension(""), &std::fs::read_to_string(&source)?);
    }
    Ok(())
}
