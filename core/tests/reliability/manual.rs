//! The page on reliability lists every code and every limit.

use agentscroll::{DiagnosticCode, ErrorCode, Limit};
use std::str::FromStr;

/// A set of strings refuses any other by naming its own.
fn names<T: FromStr<Err = agentscroll::Error>>() -> Vec<String> {
    let error = "".parse::<T>().err().unwrap();
    error.message().split_once(": ").unwrap().1.split(", ").map(str::to_owned).collect()
}

#[test]
fn each_table_has_exactly_the_names_of_its_set() {
    let page = include_str!("../../../docs/reliability.md");
    for (heading, mut expected) in [
        ("Limits\n", names::<Limit>()),
        ("Diagnostics\n", names::<DiagnosticCode>()),
        ("Errors\n", names::<ErrorCode>()),
    ] {
        let section = page.split("\n## ").find(|it| it.starts_with(heading)).unwrap();
        let cells = section.lines().filter_map(|row| row.strip_prefix("| ")?.split('|').next());
        let mut listed: Vec<_> =
            cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect();
        listed.sort_unstable();
        expected.sort_unstable();
        assert_eq!(listed, expected);
    }
}
