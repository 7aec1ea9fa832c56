"""What the commands do, as functions. `import misstep` offers them."""
