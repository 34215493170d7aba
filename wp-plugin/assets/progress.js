/**
 * Shows how far an installation is, and goes on once it has ended.
 */
( () => {
	const form = document.querySelector( '[data-job]' );
	if ( ! form ) {
		return;
	}

	async function look() {
		// An error also submits the form, and the next page then says what is wrong.
		const job = await wp.apiFetch( { path: form.dataset.job } ).catch( () => ( {} ) );
		if ( job.state !== 'running' ) {
			form.submit();
			return;
		}
		form.querySelector( '[role=status]' ).textContent = job.message;
		setTimeout( look, 1000 );
	}

	look();
} )();
