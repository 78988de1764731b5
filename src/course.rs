//! Everything that there is to learn from.

mod validate;

use anyhow::{Result, anyhow};

use crate::scenario::{self, Scenario};
use crate::source::expected;
pub use validate::validate;

pub struct Course {
    pub scenarios: Vec<Scenario>,
}

impl Course {
    pub fn load() -> Result<Self> {
        let mut scenarios = scenario::built_in().map(Scenario::parse).collect::<Result<Vec<_>>>()?;
        scenarios.sort_by_key(|scenario| scenario.script.order.unwrap_or(u32::MAX));
        Ok(Self { scenarios })
    }

    pub fn scenario(&self, id: &str) -> Result<&Scenario> {
        self.scenarios.iter().find(|scenario| scenario.id.eq_ignore_ascii_case(id)).ok_or_else(|| {
            anyhow!(
                "there is no scenario `{id}`; {}",
                expected(id, self.scenarios.iter().map(|scenario| scenario.id.as_str()))
            )
        })
    }
}
