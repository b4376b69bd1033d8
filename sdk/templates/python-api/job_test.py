"""Runs the job on a real cluster: python3 job_test.py"""

import unittest
from pathlib import Path

from job import journeys

SAMPLE = str(Path(__file__).with_name("sample.csv"))


class JourneyTest(unittest.TestCase):
    def test_lists_pages_in_time_order_though_a_worker_dies(self) -> None:
        rows = journeys(SAMPLE).rows(faults="kill-worker@after-map:1")
        self.assertEqual(list(rows), [("v1", "/home > /cart"), ("v2", "/home")])


if __name__ == "__main__":
    unittest.main()
