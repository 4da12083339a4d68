//! Every format's folder has the same files, and the same names for the same jobs.

use super::layers::{HOST, WIRE_FORMATS};
use super::source::{File, files};

/// What is wrong with the files of one folder of `formats`.
fn faults(folder: &str, files: &[File]) -> Vec<String> {
    let mut faults = Vec::new();
    let is_family = |file: &File| file.has("impl Family for");
    for file in files {
        let (module, is_mod) = (file.module(), file.path.ends_with("/mod.rs"));
        let mut check = |holds: bool, rule: &str| {
            faults.extend((!holds).then(|| format!("{}: {rule}", module[1..].join("::"))));
        };
        let has_any = |runs: &[&str]| runs.iter().any(|run| file.has(run));
        let is_top = module.len() == 2;
        if is_top || file.has("mod schema") {
            check(file.has("mod schema"), "has no `schema`");
            check(file.has("mod map") || folder == HOST, "has no `map`");
        }
        if is_top {
            let is_shared = folder == HOST || WIRE_FORMATS.contains(&folder);
            check(is_family(file) != is_shared, "a vendor's format, and only that, is a `Family`");
        }
        let declares = has_any(&["record !", "tagged !", "either !", "native !"]);
        check(!declares || module.contains(&"schema"), "records belong in `schema`");
        if is_family(file) {
            check(is_mod && file.has("mod schema"), "a `Family` belongs in `mod.rs`");
            check(!has_any(&["Sink", "out . header", "Message : : new"]), "maps in `mod.rs`");
            check(!file.has("Table : : new"), "declares a table in `mod.rs`");
        }
        for job in ["group", "relatives"].into_iter().filter(|job| file.has(&format!("fn {job}"))) {
            let is_placed = match is_family(file) {
                true => file.has(&format!("layout : : {job}")),
                false => module.ends_with(&["layout"]) || !file.has("Vec < PathBuf >"),
            };
            check(is_placed, &format!("`{job}` belongs in `layout`"));
        }
    }
    faults
}

#[test]
fn every_format_has_the_same_shape() {
    let all = files("core/src/formats");
    let tops = all.iter().filter(|file| file.path.ends_with("/mod.rs")).map(File::module);
    let folders: Vec<_> = tops.filter(|it| it.len() == 2 && it[1] != "support").collect();
    assert!(folders.contains(&vec!["formats", "codex"]));
    let of = |it: &Vec<&str>| faults(it[1], &files(&format!("core/src/formats/{}", it[1])));
    let wrong: Vec<_> = folders.iter().flat_map(of).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn other_shapes_are_found() {
    let sound = "mod map; mod schema; impl Family for A {}";
    for (name, text, fault) in [
        ("mod", sound, ""),
        ("mod", "mod schema; impl Family for A {}", "a: has no `map`"),
        ("mod", "mod map; impl Family for A {}", "a: has no `schema`"),
        ("mod", "mod map; mod schema;", "a: a vendor's format"),
        ("mod", &format!("{sound} fn f(out: &mut Sink) {{}}"), "a: maps in"),
        ("mod", &format!("{sound} const T: Table = Table::new();"), "a: declares a table"),
        ("mod", &format!("{sound} fn group() {{ files::sort() }}"), "a: `group` belongs"),
        ("files", "fn relatives() -> Vec<PathBuf> {}", "a::files: `relatives` belongs"),
        ("files", "impl Family for A {}", "a::files: a `Family` belongs"),
        ("map", "record! {}", "a::map: records belong"),
    ] {
        let file = File::new(&format!("core/src/formats/a/{name}.rs"), text);
        let found = faults("a", &[file]).join("; ");
        assert!(
            found.starts_with(fault) && found.is_empty() == fault.is_empty(),
            "{text}: {found}"
        );
    }
}
