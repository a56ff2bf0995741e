# Invented and model-labelled, to fit the classifier. "veiled" is alarming only after "distress".
