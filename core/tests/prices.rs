//! Prices, in round numbers that can be checked by hand.

use agentscroll::{ErrorCode, Prices};
use serde_json::{Value, json};

fn estimate(prices: &Prices, mut usage: Value) -> Option<f64> {
    for (name, value) in [("scope", json!("call")), ("costs", json!([])), ("partial", json!(false))]
    {
        usage.as_object_mut().unwrap().entry(name).or_insert(value);
    }
    prices.estimate(&serde_json::from_value(usage).unwrap())
}

fn flat(price: u32) -> Value {
    json!({"input_cost_per_token": price, "output_cost_per_token": price})
}

#[test]
fn each_kind_of_token_has_its_rate() {
    let table = json!({
        "kiln": {
            "input_cost_per_token": 10, "output_cost_per_token": 50,
            "cache_read_input_token_cost": 1, "cache_creation_input_token_cost": 12,
            "cache_creation_input_token_cost_above_1hr": 20,
            "input_cost_per_token_above_1k_tokens": 30, "input_cost_per_token_priority": 15,
            "input_cost_per_token_above_1k_tokens_priority": 40, "supports_vision": true,
        },
        "wheel": {"provider_specific_entry": {"fast": 3}, "tiered_pricing": [
            {"range": [0, 100], "input_cost_per_token": 2, "output_cost_per_token": 4},
            {"range": [100, 900], "input_cost_per_token": 5, "output_cost_per_token": 8},
        ]},
    });
    let prices = Prices::from_json(table.to_string()).unwrap();
    for (usage, cost) in [
        (json!({"model": "kiln", "input": 2, "cache_read": 3, "output": 4, "reasoning": 1}), 223),
        (json!({"model": "kiln", "cache_write": 5, "cache_write_1h": 2}), 3 * 12 + 2 * 20),
        (json!({"model": "kiln", "input": 1, "cache_read": 999}), 10 + 999),
        (json!({"model": "kiln", "input": 1, "cache_read": 1000}), 30 + 1000),
        (json!({"model": "kiln", "input": 2000, "scope": "turn"}), 20_000),
        (json!({"model": "kiln", "input": 1, "service_tier": "priority"}), 15),
        (json!({"model": "kiln", "input": 2000, "service_tier": "fast"}), 80_000),
        (json!({"model": "kiln", "input": 1, "service_tier": "standard"}), 10),
        (json!({"model": "wheel", "cache_read": 100, "output": 1}), 204),
        (json!({"model": "wheel", "input": 101, "output": 1}), 513),
        (json!({"model": "wheel", "output": 1, "service_tier": "fast"}), 12),
    ] {
        assert_eq!(estimate(&prices, usage.clone()), Some(f64::from(cost)), "{usage}");
    }
    assert_eq!(estimate(&prices, json!({"model": "kiln"})), None);
}

#[test]
fn a_name_matches_its_spellings_and_no_other_model() {
    let table = json!({
        "claude-kiln-4-5": flat(1), "resale/claude-kiln-4-5": flat(2),
        "claude-wheel-4-20250514": flat(3), "glaze-1.5": flat(4), "glaze-1.5-2024-05-13": flat(5),
        "one/slip": flat(6), "other/slip": flat(7), "gpt-5": flat(8),
    });
    let prices = Prices::from_json(table.to_string()).unwrap();
    for (model, price) in [
        ("copilot/Claude-Kiln-4.5", Some(1.0)),
        ("us.anthropic.claude-kiln-4-5-20250929-v1:0", Some(1.0)),
        ("claude-kiln-4-5@20250929", Some(1.0)),
        ("claude-4.5-kiln-thinking", Some(1.0)),
        ("claude-kiln-4-5[1m]", Some(1.0)),
        ("resale/claude-kiln-4-5", Some(2.0)),
        ("claude-wheel-4", Some(3.0)),
        ("glaze-1-5-2025-01-01", Some(4.0)),
        ("glaze-1.5-20240513", Some(5.0)),
        ("gpt-5", Some(8.0)),
        ("claude-wheel-4-20260101", None),
        ("claude-kiln-4", None),
        ("glaze-1.5-mini", None),
        ("glaze-1.5:free", None),
        ("slip", None),
        ("claude", None),
        ("", None),
    ] {
        assert_eq!(estimate(&prices, json!({"model": model, "input": 1})), price, "{model}");
    }
}

#[test]
fn built_in_prices_are_dated_and_stand_behind_the_callers() {
    let report =
        agentscroll::History::of([""; 0]).usage(Default::default(), &Prices::new()).unwrap();
    assert!(report.prices_source.starts_with("LiteLLM ") && report.prices_date.starts_with("20"));
    let prices = Prices::from_json(json!({"kiln": flat(1)}).to_string()).unwrap();
    let usage = json!({"model": "claude-sonnet-4.5", "input": 1000, "output": 1000});
    assert!((estimate(&prices, usage).unwrap() - 0.018).abs() < 1e-12);
}

#[test]
fn a_file_without_prices_is_refused() {
    for json in ["", "[]", "{}", r#"{"kiln": {"input": 3}}"#] {
        assert_eq!(Prices::from_json(json).unwrap_err().code(), ErrorCode::InvalidArgument);
    }
}
