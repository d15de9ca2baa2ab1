//! A hash table for the lookup in every step. `HashMap` takes several times the instructions.

type Key = [i64; 2];

/// The table has at least this many slots for each entry, so that few probes collide.
const SLOTS_PER_ENTRY: usize = 2;

/// An odd multiplier that separates consecutive keys, which would otherwise form long runs.
const SCATTER: i64 = 0x61C8_8647;

/// Open addressing with linear probing. The slot count is a power of two.
#[derive(Clone)]
pub(super) struct Table<V> {
    slots: Vec<Option<(Key, V)>>,
    count: usize,
    /// About the root of the slot count, so that a square of keys has no collisions. It is odd.
    row_length: i64,
}

impl<V> Default for Table<V> {
    fn default() -> Self {
        Self { slots: Vec::from([None]), count: 0, row_length: 1 }
    }
}

impl<V> Table<V> {
    pub fn get_count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> Option<&V> {
        self.find_slot(key).1
    }

    pub fn get_mut(&mut self, key: Key) -> Option<&mut V> {
        let slot = self.find_slot(key).0;
        self.slots[slot].as_mut().map(|(_, value)| value)
    }

    /// In no particular order.
    pub fn iter_values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.slots.iter_mut().flatten().map(|(_, value)| value)
    }

    pub fn insert(&mut self, key: Key, value: V) {
        self.fit_slots(self.count + 1);
        let slot = self.find_slot(key).0;
        self.count += usize::from(self.slots[slot].replace((key, value)).is_none());
    }

    pub fn remove(&mut self, key: Key) -> Option<V> {
        let mut slot = self.find_slot(key).0;
        let (_, value) = self.slots[slot].take()?;
        // The entries that follow may have probed past the freed slot.
        loop {
            slot = (slot + 1) & (self.slots.len() - 1);
            let Some(entry) = self.slots[slot].take() else { break };
            self.store_entry(entry);
        }
        self.count -= 1;
        self.fit_slots(self.count);
        Some(value)
    }

    /// The slot and the value of `key`, or else the empty slot where it belongs.
    #[inline(always)]
    fn find_slot(&self, key: Key) -> (usize, Option<&V>) {
        let mut slot = key[0]
            .wrapping_add(key[1].wrapping_mul(self.row_length))
            .wrapping_mul(SCATTER) as usize;
        loop {
            slot &= self.slots.len() - 1;
            match &self.slots[slot] {
                None => return (slot, None),
                Some(([x, z], value)) if *x == key[0] && *z == key[1] => {
                    return (slot, Some(value));
                }
                Some(_) => slot += 1,
            }
        }
    }

    fn store_entry(&mut self, entry: (Key, V)) {
        let slot = self.find_slot(entry.0).0;
        self.slots[slot] = Some(entry);
    }

    /// Grows or shrinks to suit `count` entries, with hysteresis.
    fn fit_slots(&mut self, count: usize) {
        let slot_count = (count * SLOTS_PER_ENTRY).next_power_of_two();
        if !(slot_count..=4 * slot_count).contains(&self.slots.len()) {
            self.row_length = slot_count.isqrt() as i64 | 1;
            let empty_slots = (0..slot_count).map(|_| None).collect();
            for entry in std::mem::replace(&mut self.slots, empty_slots).into_iter().flatten() {
                self.store_entry(entry);
            }
        }
    }
}
