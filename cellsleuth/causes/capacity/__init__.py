"""Causes that give the phone too little of a working link."""
