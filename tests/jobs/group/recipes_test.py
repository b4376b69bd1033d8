"""The manual's recipes, run as printed."""

import shutil
import unittest

from recipes import TABLES, read_recipes
from support import GroupTest


class Manual(GroupTest):
    def test_each_recipe_prints_what_the_page_shows(self):
        shutil.copytree(TABLES, self.folder, dirs_exist_ok=True)
        recipes = list(read_recipes())
        self.assertGreater(len(recipes), 5)
        for recipe in recipes:
            with self.subTest(recipe.command):
                self.assertEqual(self.shell(recipe.command).stdout, recipe.output)


if __name__ == "__main__":
    unittest.main()
