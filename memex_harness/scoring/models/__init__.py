"""Pretrained models that run in this process."""
