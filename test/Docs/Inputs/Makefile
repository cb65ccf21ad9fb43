checked: app.cu
	weftcc app.cu -o checked
