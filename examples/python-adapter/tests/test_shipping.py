"""No test sends an order of exactly 5000, so two mutants of that boundary survive."""

import unittest

from shipping import cost


class CostTest(unittest.TestCase):
    def test_a_small_order_pays_by_weight(self) -> None:
        self.assertEqual(cost(1000, 2), 400)

    def test_a_large_order_is_free(self) -> None:
        self.assertEqual(cost(9000, 2), 0)
