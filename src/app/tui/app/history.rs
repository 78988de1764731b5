//! What the web page needs for its address bar, and for Back, Forward and reload.

use anyhow::{Result, ensure};

use super::{App, ScreenId};
use crate::app::tui::address::{Address, FlowAddress, Opener};
use crate::app::tui::keys::Action;
use crate::app::tui::screen::Transition;
use crate::base::system::{IS_WEB_PAGE, threads};

/// The links of the open screens, from the first to the top one. Some screens have none.
pub type Trail = Vec<Option<String>>;

/// The teaching servers answer within a few ticks, or never.
const MAX_TICKS: usize = 200;

impl App {
    /// The lowest open screen that can be replayed, and its position in the stack.
    pub fn first_replayable(&self) -> Option<(usize, ScreenId)> {
        let depth = self.stack.iter().position(|(_, screen)| screen.is_replayable())?;
        Some((depth, self.stack[depth].0))
    }

    pub fn is_busy(&self) -> bool {
        self.top().is_some_and(|(_, top)| top.is_busy())
    }

    /// Lets the top screen get what it is waiting for.
    pub fn finish_waiting(&mut self) {
        for _ in 0..MAX_TICKS {
            if !self.is_busy() {
                return;
            }
            // A page has no threads. Elsewhere the servers run on one of their own, and need time.
            if !IS_WEB_PAGE {
                threads::sleep(self.wake_in().unwrap_or_default());
            }
            self.tick();
        }
    }

    /// The address of the highest screen that has one.
    pub fn address(&self) -> Option<Address> {
        (0..self.stack.len()).rev().find_map(|depth| self.address_at(depth))
    }

    pub fn trail(&self) -> Trail {
        (0..self.stack.len()).map(|depth| Some(self.address_at(depth)?.to_string())).collect()
    }

    /// Names the page that the user is on. When it changes, the browser's history gets an entry.
    pub fn history_entry(&self) -> String {
        let page = self.address().map(|address| address.whole_page().to_string());
        format!("{} {}", self.stack.len(), page.unwrap_or_default())
    }

    /// Opens the screen that `link` names, above the home screen.
    pub fn open_link(&mut self, link: &str) {
        let mut address = match Address::parse(link) {
            Ok(address) => address,
            Err(error) => return self.follow(Err(error)),
        };
        let mut addresses = vec![Some(address.clone())];
        while let Address::Above(below, _) = address {
            address = *below;
            addresses.push(Some(address.clone()));
        }
        if !matches!(address, Address::Home(_)) {
            addresses.push(self.address_at(0));
        }
        addresses.reverse();
        self.open_all(&addresses);
    }

    /// Goes back, or forward, to the screens of an earlier [`App::trail`].
    pub fn open_trail(&mut self, trail: &Trail) {
        let parse = |link: &Option<String>| Address::parse(link.as_deref()?).ok();
        self.open_all(&trail.iter().map(parse).collect::<Vec<_>>());
    }

    /// The screens that are open at these addresses already stay as they are, with all that is in them.
    fn open_all(&mut self, addresses: &[Option<Address>]) {
        self.context.notice = None;
        let mut kept = 0;
        while kept < self.stack.len() && addresses.get(kept) == Some(&self.address_at(kept)) {
            kept += 1;
        }
        while self.stack.len() > kept {
            self.follow(Ok(Transition::Leave));
        }
        for address in addresses[kept..].iter().flatten() {
            let transition = match address {
                Address::Above(below, opener) => self.open_from(below, *opener),
                Address::Flow(flow) => self.open_flow(flow),
                _ => address.open(&mut self.context),
            };
            self.follow(transition);
        }
        if self.stack.is_empty() {
            let home = Address::Home(0).open(&mut self.context);
            self.follow(home);
        }
    }

    /// A flow that is opened above an exercise may be the one that is to be broken.
    fn open_flow(&mut self, flow: &FlowAddress) -> Result<Transition> {
        let mut viewer = flow.viewer(&mut self.context)?;
        if let Some(shared) = self.top().and_then(|(_, top)| top.what_ifs_for(&flow.id)) {
            viewer = viewer.sharing_what_ifs(shared);
        }
        Ok(Transition::open(viewer))
    }

    fn open_from(&mut self, below: &Address, opener: Opener) -> Result<Transition> {
        // If the screen below did not open, its error is on the screen.
        if self.stack.is_empty() || self.context.notice.is_some() {
            return Ok(Transition::Stay);
        }
        self.refresh();
        match opener {
            Opener::Action(action) => self.perform(action),
            Opener::Item(item) => {
                let is_menu = self.top().is_some_and(|(_, top)| top.linkable_item().is_some());
                ensure!(is_menu, "`{below}` has no menu");
                // The playground's menu opens nothing until the teaching servers have started.
                self.finish_waiting();
                self.perform(Action::Select(item));
                self.perform(Action::Choose);
            }
        }
        Ok(Transition::Stay)
    }
}
